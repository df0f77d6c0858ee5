package fieldset

import (
	"reflect"
	"slices"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

// Layout returns all the fields that any manager of o has. They show what only
// the server's schema knows: which lists are keyed and by what, and which values
// are one field as a whole.
func Layout(o object.Object) Set { return Owned(Of(o), func(Manager) bool { return true }) }

// SetBy returns the fields that applying a manifest sets, on an object of this layout.
func SetBy(manifest object.Object, layout Set) Set {
	return setBy(map[string]any(manifest), layout, true)
}

func setBy(v any, layout Set, root bool) Set {
	s := Set{}
	if !root && layout != nil && len(layout) == 0 {
		return s
	}
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			inner, _ := layout.child("f:" + name)
			s["f:"+name] = map[string]any(setBy(member, inner, false))
		}
		if len(v) == 0 && layout != nil {
			s[self] = map[string]any{}
		}
	case []any:
		steps := itemSteps(layout)
		if len(steps) > 0 {
			s[self] = map[string]any{}
		}
		for _, item := range v {
			if step := steps.find(item); step != "" {
				inner, _ := layout.child(step)
				s[step] = map[string]any(setBy(item, inner, false).Union(explicit(nil)))
			}
		}
	}
	return s
}

// Within returns s for an object of this layout. Where s has a bare map or list,
// what other managers have put inside it is no part of s.
func (s Set) Within(layout Set) Set {
	out := make(Set, len(s))
	for step := range s {
		inner, _ := s.child(step)
		if shape, _ := layout.child(step); len(shape) > 0 {
			inner = explicit(inner).Within(shape)
		}
		out[step] = map[string]any(inner)
	}
	return out
}

// Project returns the part of o that a set covers.
func (s Set) Project(o object.Object) object.Object { return s.projectMap(o) }

func (s Set) project(v any) any {
	if len(s) == 0 {
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		return s.projectMap(v)
	case []any:
		return s.projectList(v)
	}
	return v
}

func (s Set) projectMap(members map[string]any) map[string]any {
	out := make(map[string]any, len(s))
	for step := range s {
		if step[0] == 'f' && members[step[2:]] != nil {
			inner, _ := s.child(step)
			out[step[2:]] = inner.project(members[step[2:]])
		}
	}
	return out
}

func (s Set) projectList(items []any) []any {
	steps, out := itemSteps(s), []any{}
	for _, item := range items {
		if step := steps.find(item); step != "" {
			inner, _ := s.child(step)
			out = append(out, withKeys(inner.project(item), item, steps[step]))
		}
	}
	return out
}

// withKeys adds the members that tell an item from the others, even defaulted ones.
func withKeys(projected, item, key any) any {
	if members, ok := projected.(map[string]any); ok {
		keys, _ := key.(map[string]any)
		for name := range keys {
			if v := item.(map[string]any)[name]; v != nil {
				members[name] = v
			}
		}
	}
	return projected
}

// steps holds the decoded key or value of each step that leads to a list's item.
type steps map[string]any

func itemSteps(s Set) steps {
	all := steps{}
	for step := range s {
		if step[0] == 'k' || step[0] == 'v' {
			if o, err := object.Decode([]byte(`{"key":` + step[2:] + `}`)); err == nil {
				all[step] = o["key"]
			}
		}
	}
	return all
}

// find returns the step that leads to an item, or "". A manifest may leave a key
// to its default: a port with no protocol is the TCP one.
func (all steps) find(item any) string {
	var matches []string
	for step, key := range all {
		if step[0] == 'v' && reflect.DeepEqual(key, item) || step[0] == 'k' && hasKeys(item, key) {
			matches = append(matches, step)
		}
	}
	if len(matches) == 0 {
		return ""
	}
	return slices.Min(matches)
}

func hasKeys(item, key any) bool {
	members, _ := item.(map[string]any)
	keys, _ := key.(map[string]any)
	found := false
	for name, want := range keys {
		got := members[name]
		if got == nil && name == "protocol" {
			got = "TCP"
		}
		if got != nil && !reflect.DeepEqual(got, want) {
			return false
		}
		found = found || got != nil
	}
	return found
}
