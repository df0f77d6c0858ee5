package plan

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/handle"
	"github.com/belay-run/belay/schema"
)

// A draft is a step on its way through planning.
type draft struct {
	*Step
	resolved dag.Resolved
	selected bool
	blind    bool // no inspection tells what the spec would do
	err      error
}

// want plans the selected nodes; all, if selected is nil. With claimAll, the others
// still claim their objects, so that a filter can't turn a move into a delete.
func (p *Plan) want(ctx context.Context, selected map[*dag.Node]bool, claimAll bool) {
	p.index()
	if claimAll && selected != nil {
		p.keepUnselected()
	}
	for _, wave := range waves(p.Graph.Nodes) {
		var drafts []*draft
		for _, n := range wave {
			if isSelected := selected == nil || selected[n]; !n.Unexpanded && (isSelected || claimAll) {
				drafts = append(drafts, &draft{Step: &Step{Node: n}, selected: isSelected})
			}
		}
		p.planWave(ctx, drafts)
	}
}

// waves groups nodes so that each reads values only from earlier groups. All of one
// group can then be inspected together.
func waves(nodes []*dag.Node) (groups [][]*dag.Node) {
	depth := make(map[*dag.Node]int, len(nodes))
	for _, n := range nodes {
		for _, edge := range n.Edges {
			d := depth[edge.To]
			if edge.Reads && n.Whole == nil || n.Late {
				d++
			}
			depth[n] = max(depth[n], d)
		}
		if depth[n] == len(groups) {
			groups = append(groups, nil)
		}
		groups[depth[n]] = append(groups[depth[n]], n)
	}
	return groups
}

// keepUnselected carries over the records that the filter doesn't reach.
func (p *Plan) keepUnselected() {
	selects := Selects(p.Filter, p.Graph.Targets)
	for _, r := range p.Ledger.All() {
		if !selects(r.Address, r.Tags) {
			p.future.Swap(nil, r)
		}
	}
}

func (p *Plan) planWave(ctx context.Context, drafts []*draft) {
	handle.Each(max(p.Caller.Parallel, runtime.GOMAXPROCS(0)), drafts, func(d *draft) { d.err = p.resolve(ctx, d) })
	p.observe(ctx, drafts)
	for _, d := range drafts {
		if d.err == nil && d.Object.Type != nil && !d.Node.Lookup {
			d.err = p.conclude(ctx, d)
		}
		if d.err != nil {
			p.problems = append(p.problems, d.err)
		}
		if d.selected {
			p.steps[d.Node], p.Steps = d.Step, append(p.Steps, d.Step)
			d.disturbs = p.disturbed(d.Node) || d.mayAct() && d.Object.Traits.SideEffects
		}
	}
}

// resolve evaluates a node's expressions. A node that has no object to plan is left with no Object.Type.
func (p *Plan) resolve(ctx context.Context, d *draft) (err error) {
	n := d.Node
	d.Change = schema.Change{Address: n.Address, Action: schema.None}
	if n.Whole != nil {
		return nil // its whole plans it
	}
	if d.resolved, err = n.Resolve(p.Values.Get); err != nil {
		return err
	}
	if d.resolved.LeftOut {
		p.Values.set(n, leftOut{})
		return nil
	}
	if !n.Type.Handled() {
		return schema.Diagnostics{{
			Severity: schema.Error, Position: n.Position, Message: fmt.Sprintf("%s: no handler manages the type %s", n.Address, n.Type.Name),
			Suggestion: "deploy the template as a stack on an aws target, or add a handler that declares the type",
		}}
	}
	o, err := objectOf(n, d.resolved)
	if err != nil {
		return err
	}
	d.Step = stepFor(o)
	d.Node, d.hooks = n, slices.Concat(d.resolved.Before, d.resolved.After)
	d.Change.Tags, d.Change.Spec, d.Change.Images = n.Tags, d.resolved.Spec, o.Traits.Images
	if err := p.facts.lackedBy(d); err != nil && d.selected {
		return err
	}
	if n.Lookup {
		if !d.selected {
			return nil
		}
		return p.lookup(ctx, d.Step, d.resolved)
	}
	if d.place, err = p.placeOf(ctx, o); err != nil && !d.selected {
		d.Object.Type, err = nil, nil // what isn't selected may be out of reach
	}
	return err
}

// observe matches the drafts with their records, and inspects their objects.
func (p *Plan) observe(ctx context.Context, drafts []*draft) {
	var due []*draft
	for _, d := range drafts {
		if d.err != nil || d.Object.Type == nil || d.Node.Lookup {
			continue
		}
		if !d.Object.Traits.IdentityUnknown {
			d.err = p.claim(d.Step, identityOf(d.Object))
		}
		if d.err == nil && d.selected {
			d.err = p.checkKey(d.Object.Record)
		}
		if d.err == nil && d.selected && !p.presume(d) {
			due = append(due, d)
		}
	}
	p.inspect(ctx, due)

	// Inspection may reveal that an object is one that state knows under another name.
	due = slices.DeleteFunc(due, func(d *draft) bool {
		known := d.Object.Record != nil
		if d.reply.Identity != "" && d.reply.Identity != identityOf(d.Object) {
			d.err = p.claim(d.Step, d.reply.Identity)
		}
		return d.err != nil || known || d.Object.Record == nil
	})
	p.inspect(ctx, due)
}

// presume settles a draft's reply without a call where that is possible, or all that is.
func (p *Plan) presume(d *draft) bool {
	o := d.Object
	if d.blind = schema.Holds[schema.Unknown](o.Spec) || d.retyped(); d.blind {
		// What is known of the spec may still show that something is there to adopt.
		return o.Record != nil || o.Traits.IdentityUnknown || o.Traits.SideEffects
	}
	r := o.Record
	if !p.NoRefresh || p.Shown != nil || r == nil || r.Unsure || r.Module.Content != o.Type.Module.Content || !schema.Equal(r.HandlerSpec(), o.Spec) {
		return false
	}
	d.reply = schema.Reply{Current: r.Fields, Desired: r.Fields, UID: r.UID, Identity: r.Canonical, Memory: r.Memory}
	if r.Base != nil {
		d.reply.Desired = r.Base
	}
	return true
}

func (p *Plan) inspect(ctx context.Context, drafts []*draft) {
	objects := make([]handle.Object, len(drafts))
	for i, d := range drafts {
		if objects[i] = d.Object; d.blind {
			objects[i].Spec = withoutUnknowns(d.Object.Spec)
		}
	}
	for i, reply := range p.InspectAll(ctx, schema.ToPlan, objects) {
		if drafts[i].blind {
			reply = schema.Reply{Current: reply.Current, Desired: reply.Desired, Replaces: reply.Replaces}
		}
		drafts[i].reply = reply
	}
}

// withoutUnknowns drops each member that is unknown, or is a list with an unknown in it.
func withoutUnknowns(object map[string]any) map[string]any {
	known := map[string]any{}
	for name, v := range object {
		if inner, ok := v.(map[string]any); ok {
			known[name] = withoutUnknowns(inner)
		} else if !schema.Holds[schema.Unknown](v) {
			known[name] = v
		}
	}
	return known
}

// retyped reports whether the object is recorded as another type's.
func (s *Step) retyped() bool {
	return s.Object.Record != nil && s.Object.Record.Type != s.Object.Type.Name
}

// mayAct reports whether the step may touch the world, and not just state.
func (s *Step) mayAct() bool {
	return s.Change.AtApply || slices.ContainsFunc(s.Passages, func(p *Passage) bool { return p.Entry.Acts })
}

// disturbed reports whether a command or a package changes somewhere before n.
func (p *Plan) disturbed(n *dag.Node) bool {
	return slices.ContainsFunc(n.Edges, func(e dag.Edge) bool { return p.steps[e.To] != nil && p.steps[e.To].disturbs })
}
