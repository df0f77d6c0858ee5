package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/plan"
	"github.com/belay-run/belay/pipeline/internal/verify"
	"github.com/belay-run/belay/schema"
)

// errMachineFailed ends a step whose machine has been given up.
var errMachineFailed = errors.New("its machine failed")

// undoTime bounds the rollback of one batch, unless the run sets a bound of its own.
const undoTime = time.Minute

// A fleet counts the machines that have failed in a rollout.
type fleet struct {
	rollout *dag.Rollout
	steps   map[string][]*plan.Step // by machine
	passed  atomic.Int64            // batches

	mu   sync.Mutex
	down map[string]bool
}

func newFleet(p *plan.Plan) *fleet {
	return &fleet{rollout: p.Graph.Settings.Rollout, steps: plan.ByMachine(p.Steps), down: map[string]bool{}}
}

// rollbackTime is how long taking back the batches so far may take.
func (f *fleet) rollbackTime() time.Duration { return undoTime * time.Duration(1+f.passed.Load()) }

func (f *fleet) rolling() bool { return f.rollout != nil && len(f.steps) > 0 }

// tolerates gives a machine up, and reports whether the run may go on without it.
func (f *fleet) tolerates(machine string) bool {
	if machine == "" || !f.rolling() {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.down[machine] = true
	return 100*len(f.down) <= f.rollout.MaxFailPercent*len(f.steps)
}

func (f *fleet) failed(machine string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.down[machine]
}

func machineOf(check verify.Subject) string {
	if check.Check.Target == nil {
		return ""
	}
	return check.Check.Target.Name
}

// gate ends a batch: it runs the checks on its machines, and rolls back those that failed.
func (r *run) gate(ctx context.Context, machines []string) error {
	var checks []verify.Subject
	for _, check := range r.checks() {
		if name := machineOf(check); slices.Contains(machines, name) && !r.fleet.failed(name) && !r.NoWait {
			checks = append(checks, check)
		}
	}
	failures := make([]error, len(checks))
	var wg sync.WaitGroup
	for i, check := range checks {
		wg.Go(func() { failures[i] = r.verdict(ctx, r.verifier.WaitAll(ctx, []verify.Subject{check})) })
	}
	wg.Wait()

	for _, name := range machines {
		var cause error
		for i, check := range checks {
			if machineOf(check) == name {
				cause = errors.Join(cause, failures[i])
			}
		}
		// Half a change is no better than a failed one.
		if cause == nil && !r.fleet.failed(name) && slices.ContainsFunc(r.fleet.steps[name], r.report.unfinished) {
			cause = fmt.Errorf("%s needs what failed on another machine", name)
		}
		if cause != nil && (ctx.Err() != nil || !r.fleet.tolerates(name)) {
			return cause
		}
		r.report.tolerate(cause)
	}
	r.fleet.passed.Add(1)
	return r.rollBackMachines(ctx, slices.DeleteFunc(slices.Clone(machines), func(name string) bool { return !r.fleet.failed(name) }))
}

func (r *run) rollBackMachines(ctx context.Context, machines []string) error {
	if len(machines) == 0 || r.options.OnFailure != schema.Rollback {
		return nil
	}
	ctx, cancel := r.afterlife(ctx)
	defer cancel()
	r.undo(ctx, slices.DeleteFunc(r.journal.all(), func(e schema.Entry) bool { return !slices.Contains(machines, e.Address.Target) }))
	for _, name := range machines {
		r.recheck(ctx, r.fleet.steps[name], false)
	}
	return r.journal.broken()
}

// regain waits until a batch that a rollback has put back is ready, so that the next may
// restart. One that stays down must not keep the others from being put back.
func (r *run) regain(ctx context.Context, machines []string) {
	ctx, cancel := context.WithTimeout(ctx, undoTime/2)
	defer cancel()
	var steps []*plan.Step
	for _, name := range machines {
		steps = append(steps, r.fleet.steps[name]...)
	}
	r.verifier.WaitAll(ctx, r.restored(ctx, steps))
}
