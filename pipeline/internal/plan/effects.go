package plan

import (
	"slices"

	"github.com/belay-run/belay/schema"
)

// awaitEffects allows for the side effects that reach a step by no declared edge.
//
// A step that follows one by a label is inspected at apply: installing a package starts
// its service.
func (p *Plan) awaitEffects() {
	causes := slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool {
		return s.Node == nil || !s.Object.Traits.SideEffects || !s.mayAct()
	})
	if len(causes) == 0 {
		return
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

// awaitRivals has steps with side effects that exclude each other looked at once more
// when they are due: one package may bring another along, or take it away.
func awaitRivals(steps []*Step) {
	rivals := map[string][]*Step{}
	for _, s := range steps {
		if word := s.Object.Traits.Excludes; word != "" && s.Object.Traits.SideEffects && s.mayAct() {
			rivals[labelAt(s.place, word)] = append(rivals[labelAt(s.place, word)], s)
		}
	}
	for _, group := range rivals {
		for _, s := range group {
			s.Unsettled = s.Unsettled || len(group) > 1
		}
	}
}

// awaitLeavers has each adoption looked at once more if what the object lives in is
// losing something: a file may be passing from a tree to a resource of its own.
func (p *Plan) awaitLeavers() {
	shrinking := byProvided(slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool {
		return s.Node == nil || !slices.ContainsFunc(s.Change.Fields, func(f schema.FieldChange) bool { return f.After == nil && !f.Unknown })
	}))
	if len(shrinking) == 0 {
		return
	}
	for _, s := range p.Steps {
		if s.Node != nil && s.Changes() && s.Object.Record == nil && s.reply.Current != nil {
			s.Unsettled = s.Unsettled || slices.ContainsFunc(s.Object.Traits.Follows, func(label string) bool {
				return len(shrinking[labelAt(s.place, label)]) > 0
			})
		}
	}
}
