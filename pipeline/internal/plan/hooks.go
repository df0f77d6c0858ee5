package plan

import (
	"slices"
)

// hookEdges adds a step for the after hooks of each bundle that has some, and has changes.
func (p *Plan) hookEdges() {
	for _, b := range slices.Backward(p.Graph.Bundles) {
		if !b.HasAfterHooks() {
			continue
		}
		hook, nodes := meeting(), 0
		inside := map[*Step]bool{}
		for _, s := range p.Steps {
			if s.Within(b.Child) {
				hook.wait(s, Ready)
				inside[s] = true
				if s.Node != nil {
					nodes++
				}
			}
		}
		if !slices.ContainsFunc(hook.Waits, func(w Wait) bool { return w.On.Changes() }) {
			continue
		}
		// What needs a whole child needs its hooks too.
		groups := map[*Step]int{}
		for _, s := range p.Steps {
			if s.Node != nil && !inside[s] && nodes > 0 && needed(s, inside, groups) >= nodes {
				s.wait(hook, Applied)
			}
		}
		hook.AfterHook, hook.Change.Address.Child = b, b.Child
		p.Steps = append(p.Steps, hook)
	}
}

// needed counts the declared edges that lead from s to some steps. Groups remembers it for their meetings.
func needed(s *Step, steps map[*Step]bool, groups map[*Step]int) (n int) {
	for _, w := range s.Waits {
		switch {
		case w.weak:
		case steps[w.On]:
			n++
		case w.On.Node == nil:
			if _, counted := groups[w.On]; !counted {
				groups[w.On] = needed(w.On, steps, nil)
			}
			n += groups[w.On]
		}
	}
	return n
}
