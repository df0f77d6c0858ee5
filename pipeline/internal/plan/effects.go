package plan

import "slices"

// awaitEffects allows for the side effects that reach a step by no declared edge.
//
// A step that follows one by a label is inspected at apply: installing a package starts
// its service. Steps that exclude each other are looked at once more when they are due:
// one package may bring another along.
func (p *Plan) awaitEffects() {
	causes := slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool {
		return s.Node == nil || !s.Object.Traits.SideEffects || !s.mayAct()
	})
	if len(causes) == 0 {
		return
	}
	rivals := map[string]int{}
	for _, s := range causes {
		if word := s.Object.Traits.Excludes; word != "" {
			rivals[labelAt(s.place, word)]++
		}
	}
	for _, s := range causes {
		s.Unsettled = s.Unsettled || rivals[labelAt(s.place, s.Object.Traits.Excludes)] > 1
	}

	providers := byProvided(causes)
	for _, s := range p.Steps {
		if s.Node == nil || s.Change.AtApply || !s.Changes() && s.failure == nil {
			continue
		}
		for _, label := range s.Object.Traits.Follows {
			if found := providers[labelAt(s.place, label)]; len(found) > 0 && found[0] != s {
				s.postpone("inspected at apply, after " + found[0].Change.Address.String())
				break
			}
		}
	}
}
