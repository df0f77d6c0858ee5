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
		for _, s := range p.Steps {
			if !inside[s] && nodes > 0 && count(s.Waits, func(w Wait) bool { return inside[w.On] && !w.weak }) == nodes {
				s.wait(hook, Applied)
			}
		}
		hook.AfterHook, hook.Change.Address.Child = b, b.Child
		p.Steps = append(p.Steps, hook)
	}
}

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}
