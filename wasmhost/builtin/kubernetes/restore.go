package main

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// restore puts back earlier fields, with their stamps and their managers. A field
// that another has set since stays theirs.
func (c *client) restore(r *request, live, fields object.Object) (object.Object, error) {
	was, fields := recall(r.Memory), fields.Clone()
	if live != nil {
		heldBy(live, isOther).Copy(fields, live)
	}
	if was.Stamps == nil && was.Managers == nil {
		was.Stamps = stampsFor(live, fields, r.Options)
	}
	body := stamped(fields, was.Stamps)
	if was.LastApplied != nil {
		body.Set(was.LastApplied, "metadata", "annotations", lastApplied)
	}
	restored, err := c.put(live, body)
	if err != nil || live == nil || was.Managers == nil {
		return restored, err
	}
	return c.giveBack(restored, was.managers())
}

// giveBack returns fields to their earlier managers, but for those that a third has taken since.
func (c *client) giveBack(live object.Object, earlier []fieldset.Manager) (object.Object, error) {
	now := fieldset.Of(live)
	var taken fieldset.Set
	for _, m := range now {
		if isOther(m) {
			taken = taken.Union(m.Fields.Minus(fieldset.Owned(earlier, m.Is)))
		}
	}
	managers := slices.DeleteFunc(slices.Clone(now), isBelay)
	for _, m := range earlier {
		m.Fields = m.Fields.Minus(taken)
		if i := slices.IndexFunc(managers, m.Is); i >= 0 {
			managers[i].Fields = managers[i].Fields.Union(m.Fields)
		} else {
			managers = append(managers, m)
		}
	}
	differs := func(m fieldset.Manager) bool { return !reflect.DeepEqual(fieldset.Owned(now, m.Is), m.Fields) }
	if len(managers) == len(now) && !slices.ContainsFunc(managers, differs) {
		return live, nil
	}
	return c.setManagers(live, managers)
}

// overlookScaling hides from verify and undo that a workload was scaled since belay wrote
// it. An autoscaler does that in mid-rollout, and must not keep a bad image in place.
func (s *survey) overlookScaling() {
	if (s.Options.Undo || s.Purpose == sdk.ToVerify) && s.Record != nil && s.Record.Fields != nil {
		heldBy(s.live, isScaler).Copy(s.current, *s.Record.Fields)
	}
}

// keptScale tells of replicas that a restore has left as they were.
func keptScale(restored, wanted object.Object) string {
	was, is := wanted.Get("spec", "replicas"), restored.Get("spec", "replicas")
	if was == nil || same(was, is) {
		return ""
	}
	return fmt.Sprintf("it keeps the %v replicas that it was scaled to since", is)
}
