package apply

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-run/belay/pipeline/internal/dag"
	"github.com/belay-run/belay/pipeline/internal/plan"
	"github.com/belay-run/belay/schema"
)

// errMachineFailed ends a step whose machine has been given up.
var errMachineFailed = errors.New("another step on its machine failed")

// undoTime bounds the rollback of one batch, unless the run sets a bound of its own.
const undoTime = time.Minute

// A fleet counts the machines that have failed in a rollout.
type fleet struct {
	rollout *dag.Rollout
	steps   map[string][]*plan.Step // by machine
	passed  atomic.Int64            // batches
	notice  func(format string, args ...any)

	mu   sync.Mutex
	down map[string]bool
}

func newFleet(p *plan.Plan) *fleet {
	return &fleet{rollout: p.Graph.Settings.Rollout, steps: plan.ByMachine(p.Steps), notice: p.Notice, down: map[string]bool{}}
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
	news, limit := !f.down[machine], f.rollout.MaxFailPercent
	f.down[machine] = true
	within := 100*len(f.down) <= limit*len(f.steps)
	if news && limit > 0 {
		verdict := "within maxFailPercent %d, so the rest go on"
		if !within {
			verdict = "beyond maxFailPercent %d, so the run fails"
		}
		f.notice("%s failed: %d of %d machines is "+verdict, machine, len(f.down), len(f.steps), limit)
	}
	return within
}

func (f *fleet) hasLosses() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.down) > 0
}

func (f *fleet) failed(machine string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.down[machine]
}

// barred tells why a step may not run on its machine, if it may not.
func (r *run) barred(s *plan.Step) error {
	if r.fleet.failed(s.Machine()) {
		return errMachineFailed
	}
	return r.undermined(s.Machine())
}

// undermined fails if a machine needs a change that is rolled back with another machine.
func (r *run) undermined(machine string) error {
	if r.options.OnFailure != schema.Rollback || !r.fleet.hasLosses() {
		return nil
	}
	if lost := r.lostNeed(machine, r.fleet.steps[machine], map[*plan.Step]*plan.Step{}); lost != nil {
		return fmt.Errorf("%s needs %s, whose machine failed", machine, lost.Change.Address)
	}
	return nil
}

// lostNeed returns a change on another, failed machine that one of the steps needs, directly
// or through steps that are on no machine. Behind remembers the answer for those.
func (r *run) lostNeed(machine string, steps []*plan.Step, behind map[*plan.Step]*plan.Step) *plan.Step {
	for _, s := range steps {
		for _, w := range s.Waits {
			switch other := w.On.Machine(); {
			case w.Until != plan.Ready:
			case other == "":
				if _, known := behind[w.On]; !known {
					behind[w.On] = r.lostNeed(machine, []*plan.Step{w.On}, behind)
				}
				if behind[w.On] != nil {
					return behind[w.On]
				}
			case other != machine && r.fleet.failed(other) && r.report.acted(w.On):
				return w.On
			}
		}
	}
	return nil
}
