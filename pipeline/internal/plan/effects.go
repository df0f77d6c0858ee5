package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-run/belay/schema"
)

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

// awaitDetours postpones each step whose object is named by way of a link that changes:
// the name will lead to another object than the one that was inspected.
func (p *Plan) awaitDetours() {
	changing := byProvided(slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return s.Node == nil || s.Change.Before == nil || !s.mayAct() }))
	if len(changing) == 0 {
		return
	}
	for _, s := range p.Steps {
		if s.Node == nil || s.Change.AtApply || s.reply.Identity == "" {
			continue
		}
		for _, label := range s.Object.Traits.Follows {
			for _, way := range changing[labelAt(s.place, label)] {
				name := identityOf(way.Object)
				if !s.Change.AtApply && strings.HasPrefix(identityOf(s.Object), name+"/") && !strings.HasPrefix(s.reply.Identity, cmp.Or(way.reply.Identity, name)+"/") {
					s.postpone("inspected at apply, after " + way.Change.Address.String())
				}
			}
		}
	}
}
