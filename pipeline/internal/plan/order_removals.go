package plan

import (
	"slices"

	"github.com/belay-run/belay/pipeline/internal/dag"
)

// removalEdges has each removal wait for what used to need it, and puts it before
// the writes that it triggers or is in the way of.
func (p *Plan) removalEdges(writes, removals []*Step) {
	if len(removals) == 0 {
		return
	}
	byAddress, byLabel, replaced := map[string][]*Step{}, byProvided(removals), map[string]*Step{}
	for _, s := range removals {
		byAddress[s.Change.Address.String()] = append(byAddress[s.Change.Address.String()], s)
	}

	precedes := map[*Step][]*Step{} // by removal, the writes that it must go before
	for _, s := range writes {
		for _, removal := range slices.Concat(s.triggeredBy(removals), s.displaced(byLabel)) {
			s.wait(removal, Applied)
			precedes[removal] = append(precedes[removal], s)
			removal.Waits = slices.DeleteFunc(removal.Waits, func(w Wait) bool { return w.On == s })
		}
		if s.deletes() {
			replaced[s.Change.Address.String()] = s
		}
	}
	// Such a removal can't wait for those writes or what comes after them, even if they used to need it.
	after := map[*Step]map[*Step]bool{}
	goesFirst := func(removal, s *Step) bool {
		return slices.ContainsFunc(precedes[removal], func(write *Step) bool {
			if write != s && after[write] == nil {
				after[write] = downstream(writes, func(s *Step) bool { return s == write })
			}
			return write == s || after[write][s]
		})
	}
	for _, s := range slices.Concat(writes, removals) {
		if s.Object.Record == nil {
			continue
		}
		for _, need := range s.Object.Record.Needs {
			if s.Removes() && replaced[need] != nil {
				replaced[need].wait(s, Applied)
			}
			for _, removal := range byAddress[need] {
				if !goesFirst(removal, s) {
					removal.wait(s, Applied)
				}
			}
		}
	}
}

// moveEdges puts a move before what is triggered by the resource that it leaves.
func moveEdges(writes []*Step) {
	moves := slices.DeleteFunc(slices.Clone(writes), func(s *Step) bool {
		return s.Object.Record == nil || s.Object.Record.Address == s.Change.Address
	})
	for _, s := range writes {
		for _, move := range s.triggeredBy(moves) {
			s.wait(move, Applied)
		}
	}
}

// triggeredBy returns those of the steps that take an instance from one of s's causes.
func (s *Step) triggeredBy(leaving []*Step) []*Step {
	names := slices.Concat(s.Node.Triggers, s.Node.RecreateWith)
	if len(names) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(leaving), func(other *Step) bool {
		from, target := other.Object.Record.Address, s.Change.Address.Target
		// A reader on a target that the cause is on too cares for that instance alone.
		return !slices.ContainsFunc(names, from.In) || from.Target != target && slices.ContainsFunc(s.Node.Edges, func(e dag.Edge) bool {
			return e.To.Address.Resource() == from.Resource() && e.To.Address.Target == target
		})
	})
}

func (s *Step) displaced(byLabel map[string][]*Step) (removals []*Step) {
	for _, label := range s.Object.Traits.Displaces {
		removals = append(removals, byLabel[labelAt(s.place, label)]...)
	}
	return removals
}

// deletesLast has each removal among the steps wait for every write that doesn't wait for it.
func (p *Plan) deletesLast(steps []*Step) {
	removals := slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return !s.Removes() })
	if len(removals) == 0 {
		return
	}
	writes := slices.DeleteFunc(slices.Clone(steps), func(s *Step) bool { return s.Node == nil })
	early := upstream(writes)
	held := downstream(p.Steps, func(s *Step) bool { return s.Removes() && early[s] })
	unheld := p.meet(slices.DeleteFunc(slices.Clone(writes), func(s *Step) bool { return held[s] }), Over)
	all := p.meet(writes, Over)
	for _, s := range removals {
		if early[s] {
			s.wait(unheld, Over)
		} else {
			s.wait(all, Over)
		}
	}
}

// markLate settles which steps wait for verify: those that destroy data, unless a
// write needs them gone, and those that wait for them.
func (p *Plan) markLate() {
	if !slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Late }) {
		return
	}
	writes, _ := p.split()
	early := upstream(writes)
	late := downstream(p.Steps, func(s *Step) bool { return s.Late && !early[s] })
	for _, s := range p.Steps {
		s.Late = late[s]
	}
}
