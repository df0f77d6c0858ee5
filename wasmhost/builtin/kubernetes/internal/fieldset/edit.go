package fieldset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

// Copy gives each leaf of the set that dst has the value that it has in src, and
// removes it from dst where src has none.
func (s Set) Copy(dst, src object.Object) { s.copy(map[string]any(dst), map[string]any(src), false) }

// Put is [Set.Copy] that also adds the leaves that the maps of dst lack.
func (s Set) Put(dst, src object.Object) { s.copy(map[string]any(dst), map[string]any(src), true) }

func (s Set) copy(dst, src any, add bool) {
	switch dst := dst.(type) {
	case map[string]any:
		src, _ := src.(map[string]any)
		for step := range s {
			name, isMember := strings.CutPrefix(step, "f:")
			switch inner, _ := s.child(step); {
			case !isMember || dst[name] == nil && !add:
			case len(inner) > 0:
				inner.copy(dst[name], src[name], add)
			case src[name] != nil:
				dst[name] = src[name]
			default:
				delete(dst, name)
			}
		}
	case []any:
		src, _ := src.([]any)
		steps := itemSteps(s)
		for _, item := range dst {
			step := steps.find(item)
			if i := slices.IndexFunc(src, func(other any) bool { return steps.find(other) == step }); step != "" && i >= 0 {
				inner, _ := s.child(step)
				inner.copy(item, src[i], add)
			}
		}
	}
}

// Align puts each keyed list of desired in the order of current's, where they
// hold the same items and their order means nothing.
func (s Set) Align(desired, current object.Object) {
	s.align("", map[string]any(desired), map[string]any(current))
}

func (s Set) align(name string, desired, current any) {
	switch desired := desired.(type) {
	case map[string]any:
		current, _ := current.(map[string]any)
		for name, member := range desired {
			if inner, _ := s.child("f:" + name); len(inner) > 0 {
				inner.align(name, member, current[name])
			}
		}
	case []any:
		current, _ := current.([]any)
		s.alignList(name, desired, current)
	}
}

func (s Set) alignList(name string, desired, current []any) {
	steps, place := itemSteps(s), map[string]int{}
	for i, item := range current {
		place[steps.find(item)] = i
	}
	same := len(desired) == len(current)
	for _, item := range desired {
		step := steps.find(item)
		i, found := place[step]
		if same = same && found; found {
			inner, _ := s.child(step)
			inner.align("", item, current[i])
		}
	}
	if same && name != "initContainers" { // those run in turn
		slices.SortStableFunc(desired, func(a, b any) int { return cmp.Compare(place[steps.find(a)], place[steps.find(b)]) })
	}
}
