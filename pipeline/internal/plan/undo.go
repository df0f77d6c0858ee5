package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/handle"
	"github.com/belay-run/belay/pipeline/internal/ledger"
	"github.com/belay-run/belay/schema"
)

// Rollback plans taking back what stands of these entries. Every step of it is
// settled when it is due.
func (p *Plan) Rollback(ctx context.Context, entries []schema.Entry) *Plan {
	back := newPlan(p.Input)
	back.Graph, back.Values = p.Graph, p.Values
	back.undo(ctx, entries)
	return back
}

// Resume is [Plan.Rollback] for a run that was killed while it rolled back.
func Resume(ctx context.Context, in Input, entries []schema.Entry) *Plan {
	return newPlan(in).Rollback(ctx, entries)
}

// Standing returns the entries whose effect has not been taken back.
func Standing(entries []schema.Entry) []schema.Entry {
	undone := map[int]bool{}
	for _, e := range entries {
		undone[e.Undoes] = undone[e.Undoes] || e.Effect == schema.Happened
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e schema.Entry) bool {
		return e.Rollback || undone[e.Seq] || e.Effect == schema.NotDone
	})
}

// undo adds a step for each standing entry, and then the triggers that run again.
//
// The journal needs no edges for this. A step that began after another had ended
// may have depended on it, and so is undone first; steps that overlapped did not.
func (p *Plan) undo(ctx context.Context, entries []schema.Entry) {
	p.provided = p.stillProvided(ctx)
	standing := Standing(entries)
	later := make([]*Step, len(standing)+1) // later[i] is over once standing[i:] are
	for i, e := range slices.Backward(standing) {
		s := p.undoStep(ctx, e)
		next, _ := slices.BinarySearchFunc(standing, max(e.Ended, e.Seq)+1, func(e schema.Entry, seq int) int { return cmp.Compare(e.Seq, seq) })
		s.wait(later[next], Over)
		p.Steps = append(p.Steps, s)
		later[i] = p.meet([]*Step{s, later[i+1]}, Over)
	}
	p.rerunTriggers(ctx, entries, later[0])
}

// stillProvided returns the labels that recorded resources provide, among those that
// a create also made. Such a thing goes with its own resource, and with no other.
func (p *Plan) stillProvided(ctx context.Context) map[string]bool {
	provided := map[string]bool{}
	records := p.Ledger.All()
	if !slices.ContainsFunc(records, func(r *schema.Record) bool { return len(r.Made) > 0 }) {
		return provided
	}
	for _, r := range records {
		if o, err := p.Stored(ctx, r); err == nil {
			for _, label := range o.Traits.Provides {
				provided[labelAt(r.Place, label)] = true
			}
		}
	}
	return provided
}

func (p *Plan) undoStep(ctx context.Context, e schema.Entry) *Step {
	s := meeting()
	r := cmp.Or(e.After.Record, e.Before.Record)
	if r == nil {
		return s
	}
	o, err := p.stored(ctx, r)
	if err == nil {
		o.Record, o.Options = e.After.Record, schema.Fields{"undo": true}
		s = stepFor(o)
	}
	s.Undoes, s.Unsettled, s.failure = &e, true, err
	s.Change.Address, s.Change.Action, s.Change.Tags = e.Address, inverse(e), r.Tags
	s.Change.Spec = cmp.Or(e.Before.Record, r).Spec
	if s.Change.Action == schema.Move {
		s.Change.Address, s.Change.From = e.Before.Record.Address, e.Address
	}
	if err == nil && e.Acts {
		s.Declined = irreversible(o, e)
	}
	return s
}

func inverse(e schema.Entry) schema.Action {
	switch {
	case e.Before.Record != nil && e.After.Record != nil && e.Before.Record.Address != e.After.Record.Address:
		return schema.Move
	case e.Acts && e.Before.Fields == nil && e.After.Fields != nil:
		return schema.Delete
	case e.Acts && e.After.Fields == nil && e.Before.Fields != nil:
		return schema.Create
	case e.Before.Record == nil && (!e.Acts || schema.Equal(e.Before.Fields, e.After.Fields)):
		return schema.Forget
	case e.After.Record == nil && !e.Acts:
		return schema.Adopt
	}
	return schema.Update
}

// irreversible returns why an entry that acted can't be taken back, if it can't.
func irreversible(o handle.Object, e schema.Entry) string {
	switch {
	case o.Traits.Irreversible:
		return "it has no undo"
	case o.Traits.Once && e.Before.Fields != nil:
		return "it runs once"
	case o.Traits.SideEffects && schema.Equal(e.Before.Fields, e.After.Fields):
		return "it only ran again, which can't be taken back"
	}
	return ""
}

// settleUndo inspects the object, and gives the step its passage unless that would be unsafe.
func (p *Plan) settleUndo(ctx context.Context, s *Step) error {
	if s.failure != nil || s.Declined != "" {
		return s.failure
	}
	e, o := s.Undoes, &s.Object
	s.Passages = nil
	if o.Record, s.Declined = p.stillRecorded(*e); s.Declined != "" {
		return nil
	}
	back := e.Before
	if !e.Acts {
		s.reply = schema.Reply{Current: e.After.Fields, UID: e.After.UID, Memory: e.After.Memory}
		s.pass(s.Change.Action, back, false)
		return nil
	}

	purpose := schema.ToConfirm
	if back.Fields == nil {
		purpose = schema.ToRemove
	}
	if s.reply = p.Inspect(ctx, purpose, *o); s.reply.Err != nil {
		return s.reply.Err
	}
	live := s.reply.Current
	namesake := o.Record != nil && live != nil && o.Record.UID != "" && o.Record.UID != s.reply.UID
	asLeft := o.Same(live, e.After.Fields) && !namesake
	switch {
	case !asLeft && !o.Same(live, back.Fields):
		s.Declined = "it was changed since belay wrote it: " + describe(*o, e.After.Fields, live)
	case asLeft && back.Fields == nil && len(s.reply.Holds) > 0:
		s.Declined = "deleting it would destroy " + strings.Join(s.reply.Holds, ", ")
	default:
		passage := s.pass(s.Change.Action, back, asLeft || live == nil)
		passage.Purpose, passage.Seen = schema.ToRestore, true
		if o.Record != nil && back.Fields == nil {
			passage.Made = p.Unused(o.Record)
		}
		if back.Record != nil && back.Fields != nil && back.Record.Type == o.Type.Name {
			return p.restoreAs(ctx, passage, back.Record)
		}
	}
	return nil
}

// restoreAs has a restore made with the spec that the object had then, and with
// the grants of both specs' own.
func (p *Plan) restoreAs(ctx context.Context, passage *Passage, then *schema.Record) error {
	o, err := p.stored(ctx, then)
	if err != nil {
		return err
	}
	now := passage.Object
	o.Record, o.Options, o.Token = now.Record, now.Options, now.Token
	o.Traits.Grants.Commands = union(o.Traits.Grants.Commands, now.Traits.Grants.Commands)
	passage.Object = o
	return nil
}

// stillRecorded returns the record that an entry left, or why state has moved on since.
func (p *Plan) stillRecorded(e schema.Entry) (*schema.Record, string) {
	left := e.After.Record
	if left == nil {
		if other := p.Ledger.Of(ledger.Keys(e.Before.Record)[0]); other != nil {
			return nil, fmt.Sprintf("%s manages the object now", other.Address)
		}
		return nil, ""
	}
	switch now := p.Ledger.Get(left.ID); {
	case now == nil:
		return nil, "it has been removed since"
	case now.Address != left.Address || now.Stamp != left.Stamp && !schema.Equal(now.Fields, left.Fields):
		return nil, fmt.Sprintf("run %d has changed it since", now.Run)
	default:
		return now, ""
	}
}

func describe(o handle.Object, was, is schema.Fields) string {
	switch paths := o.Differences(was, is); {
	case is == nil:
		return "it is gone"
	case was == nil:
		return "it exists"
	case paths == nil:
		return "another object has taken its name"
	default:
		return strings.Join(paths, ", ")
	}
}

// Mismatch tells how a fresh inspection differs from what the passage starts from.
func (p *Passage) Mismatch(reply schema.Reply) string {
	before := p.Entry.Before
	if p.Object.Same(before.Fields, reply.Current) && (before.UID == "" || before.UID == reply.UID) {
		return ""
	}
	return describe(p.Object, before.Fields, reply.Current)
}
