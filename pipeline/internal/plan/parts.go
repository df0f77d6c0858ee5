package plan

import (
	"maps"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/diff"
	"github.com/belay-run/belay/schema"
)

func partName(n *dag.Node) string { return n.Address.Name }

// planParts lists the changes inside an object that stands for several resources.
// The parts can't be inspected one by one, so their specs are compared with those last applied.
func (p *Plan) planParts(d *draft) error {
	if len(d.Node.Parts) == 0 {
		return nil
	}
	stored := maps.Clone(d.reply.Parts)
	if r := d.Object.Record; r != nil && r.Parts != nil && (d.reply.Current != nil || d.blind) {
		stored = maps.Clone(r.Parts)
	}
	for _, n := range d.Node.Parts {
		resolved, err := n.Resolve(p.Values.Get)
		if err != nil {
			return err
		}
		if resolved.LeftOut {
			p.Values.set(n, leftOut{})
			continue
		}
		old, exists := stored[partName(n)]
		delete(stored, partName(n))
		change := partChange(d.Step, n.Address, n.Type.Name, old.Spec)
		change.Spec, change.Tags = resolved.Spec, n.Tags
		switch {
		case !d.mayAct():
		case !exists:
			change.Action, change.Fields = schema.Create, diff.Fields(nil, resolved.Spec, diff.Rules{})
		case old.Type != n.Type.Name:
			change.Action, change.Reason = schema.Replace, "its type changes from "+old.Type
		case old.Spec == nil:
			change.Action, change.Fields = schema.Adopt, diff.Fields(nil, resolved.Spec, diff.Rules{})
		case !schema.Equal(old.Spec, asText(resolved.Spec)):
			change.Action, change.Fields = schema.Update, diff.Fields(old.Spec, resolved.Spec, diff.Rules{})
		}
		change.AtApply = d.Change.AtApply && change.Action != schema.None
		var outputs schema.Fields
		if change.Action == schema.None {
			outputs = Overlay(old.Outputs, d.reply.Parts[partName(n)].Outputs)
		}
		p.Values.set(n, dag.Value(n.Type, resolved.Spec, outputs, change.Action == schema.None))
		d.Parts = append(d.Parts, change)
	}
	if d.mayAct() {
		d.dropParts(stored)
	}
	return nil
}

// dropParts lists the parts that go.
func (s *Step) dropParts(parts map[string]schema.Part) {
	include := s.Change.Address // a whole has the address of its include
	include.Target = ""
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		address := schema.Address{Child: include.String(), Name: name, Target: s.Change.Address.Target}
		change := partChange(s, address, parts[name].Type, parts[name].Spec)
		change.Spec, change.Action, change.Reversible = parts[name].Spec, schema.Delete, false
		if parts[name].Retain {
			change.Action, change.Reason, change.Reversible = schema.Forget, "retained", true
		}
		s.Parts = append(s.Parts, change)
	}
}

func partChange(whole *Step, address schema.Address, typeName string, before schema.Fields) schema.Change {
	return schema.Change{
		Address: address, Type: typeName, Action: schema.None, Before: before,
		Reversible: whole.Change.Reversible, Fields: []schema.FieldChange{},
	}
}

// asText puts its expression in the place of each unknown. Some of a part's values
// are never told to belay, and stay the same as long as their expressions do.
func asText(spec schema.Fields) schema.Fields {
	return spec.Rewrite(func(leaf any) any {
		if unknown, ok := leaf.(schema.Unknown); ok {
			return unknown.Expr
		}
		return leaf
	})
}

// SettleParts returns a whole's parts for its record, given those that its handler reported.
func (p *Plan) SettleParts(whole *dag.Node, r *schema.Record, reported map[string]schema.Part) map[string]schema.Part {
	if len(whole.Parts) == 0 {
		return nil
	}
	p.Values.Refresh(whole, r, nil)
	parts := map[string]schema.Part{}
	for _, n := range whole.Parts {
		resolved, err := n.Resolve(p.Values.Get)
		if err != nil || resolved.LeftOut {
			continue // the whole has been written, so the next plan is the place to report it
		}
		outputs := reported[partName(n)].Outputs
		parts[partName(n)] = schema.Part{Type: n.Type.Name, Spec: asText(resolved.Spec), Outputs: outputs, Retain: n.Retain != nil && *n.Retain}
		p.Values.set(n, dag.Value(n.Type, resolved.Spec, outputs, true))
	}
	return parts
}
