package verify

import (
	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/plan"
)

// Checks returns the checks of all bundles in a plan. A check speaks of a finished whole,
// so a filter keeps only those on the machines of which it selects every resource.
func Checks(p *plan.Plan) (subjects []Subject) {
	applies := func(*dag.Check) bool { return true }
	if plan.Filtered(p.Filter) {
		whole := wholeMachines(p)
		applies = func(c *dag.Check) bool { return c.Target != nil && whole[c.Target.Name] && c.Decidable(p.Values.Get) }
	}
	for _, b := range p.Graph.Bundles {
		for _, c := range b.Checks {
			if applies(c) {
				subjects = append(subjects, Subject{Name: c.Name, Check: c})
			}
		}
	}
	return subjects
}

// NoteLeftOut says how many checks the filter keeps from running, given those that do.
func NoteLeftOut(p *plan.Plan, running []Subject) {
	n := -len(running)
	for _, b := range p.Graph.Bundles {
		n += len(b.Checks)
	}
	if n > 0 {
		p.Notice("the filter leaves out %d of the bundle's checks", n)
	}
}

func wholeMachines(p *plan.Plan) map[string]bool {
	selects, whole := plan.Selects(p.Filter, p.Graph.Targets), map[string]bool{}
	for _, n := range p.Graph.Nodes {
		if t := n.Target; t != nil && !n.Lookup && (t.SSH != "" || t.Command != nil) {
			sofar, seen := whole[t.Name]
			whole[t.Name] = (sofar || !seen) && selects(n.Address, n.Tags)
		}
	}
	return whole
}
