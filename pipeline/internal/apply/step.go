package apply

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-run/belay/pipeline/internal/plan"
	"github.com/belay-run/belay/schema"
)

// applying returns the work of a step, or nil if it only passes the order on.
func (r *run) applying(s *plan.Step) func(context.Context) error {
	switch {
	case s.Gate != nil:
		return func(ctx context.Context) error { return r.gate(ctx, s.Gate) }
	case s.AfterHook != nil:
		return func(ctx context.Context) error { return r.afterHooks(ctx, s.AfterHook) }
	case !s.Changes() && !s.Unsettled && s.Refresh == nil:
		return nil
	}
	return func(ctx context.Context) error {
		if err := r.barred(s); err != nil {
			r.report.skip(s, err.Error())
			return err
		}
		result := r.perform(ctx, r.Plan, s, schema.Done, schema.Failed)
		r.report.end(s, result)
		return result.err
	}
}

// A performance is what came of one step.
type performance struct {
	schema.StepResult
	entries []int // their Seq
	acted   bool
	err     error
}

// perform settles a step of p and carries it out. It is the one path for every change, forward or back.
func (r *run) perform(ctx context.Context, p *plan.Plan, s *plan.Step, success, failure schema.Outcome) performance {
	started := time.Now()
	result := performance{StepResult: schema.StepResult{Address: s.Change.Address, Action: s.Change.Action, Outcome: success}}
	event := schema.Event{Kind: schema.StepStarted, Run: r.journal.run.ID, Address: s.Change.Address.String(), Action: s.Change.Action}
	if s.Shown() {
		r.Emit(event)
	}

	change, err := p.Settle(ctx, s, r.options.Consent != nil && r.options.Consent(s.Change.Address))
	result.Reason = change.Reason
	switch {
	case err != nil:
	case s.Declined != "":
		result.Outcome, result.Reason = schema.UndoSkipped, s.Declined
	case len(s.Passages) == 0:
		result.Reason = cmp.Or(change.Reason, "nothing to do")
		if s.Node != nil && s.Object.Record == nil && s.Refresh == nil || s.Rerun != nil {
			result.Outcome = schema.Skipped
		}
		err = r.journal.refresh(ctx, s)
	default:
		if result.Action != schema.Replace || change.Action == schema.Update {
			result.Action = change.Action
		}
		err = r.change(ctx, p, s, &result)
	}
	if result.err = r.Secrets.Error(err); err != nil {
		result.Outcome, result.Reason = failure, result.err.Error()
	}
	if s.Shown() {
		event.Kind, event.Action, event.Outcome, event.Message = schema.StepEnded, result.Action, result.Outcome, result.Reason
		event.Duration = time.Since(started)
		r.Emit(event)
	}
	return result
}

// change runs a step's passages, between its hooks.
func (r *run) change(ctx context.Context, p *plan.Plan, s *plan.Step, result *performance) error {
	for _, passage := range s.Passages {
		result.acted = result.acted || passage.Entry.Acts
	}
	rollback := p != r.Plan
	if !rollback {
		if err := r.beforeHooks(ctx, s); err != nil {
			return err
		}
	}
	if err := r.resourceHooks(ctx, s, "before", result.acted); err != nil {
		return err
	}
	for _, passage := range s.Passages {
		if rollback {
			passage.Entry.Rollback = true
			if s.Undoes != nil {
				passage.Entry.Undoes = s.Undoes.Seq
			}
		}
		note, err := r.pass(ctx, s, passage)
		result.entries, result.Reason = append(result.entries, passage.Entry.Seq), plan.Join(result.Reason, note)
		if err != nil {
			return err
		}
	}
	if s.Node != nil && s.Object.Record != nil {
		r.Values.Settle(s.Node, s.Object.Record)
	}
	return r.resourceHooks(ctx, s, "after", result.acted)
}
