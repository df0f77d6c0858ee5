package plan

import (
	"cmp"
	"maps"

	"github.com/belay-run/belay/schema"
)

// A takeover is what a managed object is about to claim of someone else's: members
// of a field with contents, such as the files of a tree, that belay never wrote.
type takeover struct {
	field      string
	members    map[string]any // as they are now
	overwrites bool
}

func takeoverOf(r *schema.Record, live, want schema.Fields) (t takeover) {
	if r == nil || r.Fields == nil {
		return t
	}
	for field, v := range live {
		members, ok := v.(map[string]any)
		if !ok || !schema.Holds[schema.Content](want[field]) {
			continue
		}
		wanted, _ := want[field].(map[string]any)
		written, _ := r.Fields[field].(map[string]any)
		t = takeover{field: field, members: map[string]any{}}
		for name, member := range members {
			if written[name] != nil || wanted[name] == nil {
				continue
			}
			if differs := !schema.Equal(member, wanted[name]); differs || schema.Holds[schema.Content](member) {
				t.members[name], t.overwrites = member, t.overwrites || differs
			}
		}
		if len(t.members) > 0 {
			break
		}
	}
	return t
}

// stranger reports whether the live object is someone else's although the step has a
// record: belay had left none there, or its name has come to lead to another.
func (s *Step) stranger() bool {
	o, r := s.Object, s.Object.Record
	if r == nil || s.reply.Current == nil || r.Unsure || o.Traits.SideEffects || o.Traits.Own {
		return false
	}
	return r.Fields == nil || s.astray()
}

// astray reports whether the recorded name has come to lead to another object than belay wrote, or to none.
func (s *Step) astray() bool {
	o, r := s.Object, s.Object.Record
	return r != nil && !r.Unsure && !o.Traits.SideEffects && !o.Traits.Own && r.Identity == identityOf(o) &&
		cmp.Or(r.Canonical, r.Identity) != cmp.Or(s.reply.Identity, r.Identity) && !o.Same(s.reply.Current, r.Fields)
}

// addedTo returns an original with the members in it, so that removal puts them back.
func (t takeover) addedTo(original *schema.Image, live schema.Image) *schema.Image {
	members := maps.Clone(t.members)
	if original != nil {
		for field := range original.Fields {
			if live.Fields[field] == nil {
				return original // it was another kind of thing, which has no members
			}
		}
		earlier, _ := original.Fields[t.field].(map[string]any)
		maps.Copy(members, earlier)
		live = *original
	}
	live.Fields = maps.Clone(live.Fields)
	live.Fields[t.field] = members
	return &live
}
