package apply

import (
	"cmp"
	"slices"
	"sync"

	"github.com/belay-run/belay/pipeline/internal/plan"
	"github.com/belay-run/belay/schema"
)

// A report gathers the result of a run: a line for each change in the plan.
type report struct {
	plan *plan.Plan

	mu        sync.Mutex
	lines     map[*plan.Step]*line
	byEntry   map[int]*line
	byName    map[string]*line
	extra     []schema.StepResult // triggers that only the rollback ran
	checks    []schema.CheckResult
	exports   schema.Fields
	tolerated []error // what cost a machine, though no step of its own failed
}

type line struct {
	schema.StepResult
	ended, acted bool
	forward      schema.StepResult // as it was before any undo
}

func newReport(p *plan.Plan) *report {
	r := &report{plan: p, lines: map[*plan.Step]*line{}, byEntry: map[int]*line{}, byName: map[string]*line{}}
	for _, s := range p.Steps {
		if s.Shown() {
			r.lines[s] = &line{StepResult: schema.StepResult{Address: s.Change.Address, Action: s.Change.Action, Outcome: schema.Skipped}}
			if s.Node != nil || s.Undoes != nil {
				r.byName[s.Change.Address.String()] = r.lines[s]
			}
		}
	}
	return r
}

// end notes how a step went. One inside another adds to that one's line.
func (r *report) end(s *plan.Step, p performance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.lines[cmp.Or(s.Inside, s)]
	if l == nil {
		return
	}
	for _, seq := range p.entries {
		r.byEntry[seq] = l
	}
	switch {
	case !l.ended && s.Inside == nil:
		l.StepResult = p.StepResult
	case p.Outcome != schema.Done && l.Outcome != schema.Failed:
		l.Outcome, l.Reason = p.Outcome, p.Reason
	}
	l.ended, l.acted, l.forward = l.ended || s.Inside == nil, l.acted || p.acted && s.Inside == nil, l.StepResult
}

func (r *report) skip(s *plan.Step, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l := r.lines[s]; l != nil {
		l.Reason = reason
	}
}

func (r *report) acted(s *plan.Step) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lines[s] != nil && r.lines[s].acted
}

func (r *report) unfinished(s *plan.Step) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lines[s] != nil && !r.lines[s].ended && !s.Late && s.Rerun == nil
}

func (r *report) tolerate(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.tolerated = append(r.tolerated, err)
	}
}

// check notes a finding of verify. A change that doesn't hold up has failed.
func (r *report) check(result schema.CheckResult) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checks = append(r.checks, result)
	if l := r.byName[result.Name]; l != nil && l.ended && result.State != schema.Ready {
		l.Outcome, l.Reason = schema.Failed, result.Reason
		l.forward = l.StepResult
	}
}

// undone notes how a step of the rollback went, on the line of the change that it takes back.
func (r *report) undone(s *plan.Step, p performance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := s.Undoes
	if s.Rerun != nil {
		entry = s.Rerun.Entry
	}
	if p.Outcome == schema.Skipped {
		return
	}
	if entry == nil || r.byEntry[entry.Seq] == nil {
		r.extra = append(r.extra, p.StepResult)
		return
	}

	l := r.byEntry[entry.Seq]
	outcome, reason := p.Outcome, p.Reason
	switch {
	case s.Rerun != nil && p.Outcome == schema.Undone:
		reason = "it ran again after the rollback"
		if l.Outcome == schema.UndoSkipped && entry.Before.Record == nil {
			outcome, reason = l.Outcome, plan.Join(l.Reason, reason)
		}
	case s.Rerun != nil && s.Rerun.Lenient:
		outcome, reason = schema.UndoSkipped, "it failed when it ran again after the rollback: "+reason
	case l.Outcome == schema.UndoFailed || l.Outcome == schema.UndoSkipped && outcome == schema.Undone:
		return // the worst of its passages stands
	}
	if l.forward.Outcome == schema.Failed { // the cause of it all stays in sight
		if outcome != schema.UndoFailed {
			outcome, reason = schema.Failed, cmp.Or(reason, "undone")
		}
		reason = plan.Join(l.forward.Reason, reason)
	}
	l.Outcome, l.Reason = outcome, reason
}

func (r *report) result(run int, status schema.Status) *schema.Result {
	result := &schema.Result{Run: run, Status: status, Steps: []schema.StepResult{}, Checks: []schema.CheckResult{}, Exports: r.exports, Plan: r.plan.Shown}
	for _, s := range r.plan.Steps {
		l := r.lines[s]
		if l == nil {
			continue
		}
		result.Steps = append(result.Steps, l.StepResult)
		for _, part := range s.Reports()[1:] {
			result.Steps = append(result.Steps, schema.StepResult{Address: part.Address, Action: part.Action, Outcome: l.Outcome})
		}
	}
	result.Steps = append(result.Steps, r.extra...)

	// The last word on each subject counts.
	slices.Reverse(r.checks)
	slices.SortStableFunc(r.checks, func(a, b schema.CheckResult) int { return cmp.Compare(a.Name, b.Name) })
	result.Checks = append(result.Checks, slices.CompactFunc(r.checks, func(a, b schema.CheckResult) bool { return a.Name == b.Name })...)
	return result
}
