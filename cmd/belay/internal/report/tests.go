package report

import (
	"cmp"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/schema"
)

const (
	stepSuite   = "steps"
	verifySuite = "verify"
	driftSuite  = "drift"
)

// A test is one thing that passed, failed or was skipped.
type test struct {
	suite, name   string
	failure, skip string // the reason for either
	detail        string
	at            schema.Position // may be empty
}

func (t test) failed() bool { return t.failure != "" }

// runTests has a test for each step, check, and live object that the command dealt with.
func (f *Facts) runTests() (tests []test) {
	if f.Result != nil {
		positions := f.positions()
		for _, c := range f.Result.Checks {
			if c.State != schema.Ready { // then that is why its step failed
				positions[c.Name] = c.Position
			}
		}
		for _, s := range f.Result.Steps {
			tests = append(tests, stepTest(s, positions[s.Address.String()]))
		}
		tests = append(tests, checkTests(f.Result.Checks)...)
	}
	if f.Status != nil {
		for _, r := range f.Status.Resources {
			t := test{suite: verifySuite, name: r.Address.String(), at: r.Position}
			if !r.Ready {
				t.failure = cmp.Or(r.Reason, "not ready")
			}
			tests = append(tests, t)
		}
		tests = append(tests, checkTests(f.Status.Checks)...)
	}
	if f.Drift != nil {
		tests = append(tests, driftTests(f.Drift)...)
	}
	return tests
}

func stepTest(s schema.StepResult, at schema.Position) test {
	t := test{suite: stepSuite, name: s.Address.String(), at: at}
	switch told := screen.Spaced(": ", s.Outcome, s.Reason).String(); s.Outcome {
	case schema.Failed:
		t.failure = cmp.Or(s.Reason, told)
	case schema.UndoFailed:
		t.failure = told
	case schema.Skipped, schema.Undone, schema.UndoSkipped: // neither at fault nor a success
		t.skip = told
	}
	return t
}

func checkTests(checks []schema.CheckResult) (tests []test) {
	for _, c := range checks {
		t := test{suite: verifySuite, name: c.Name, at: c.Position}
		if c.State != schema.Ready {
			t.failure = cmp.Or(c.Reason, string(c.State))
		}
		tests = append(tests, t)
	}
	return tests
}

func driftTests(drift *schema.Plan) (tests []test) {
	drifted := map[schema.Address]schema.Change{}
	for _, c := range drift.Changes {
		drifted[c.Address] = c
	}
	for _, node := range drift.Nodes {
		t := test{suite: driftSuite, name: node.Address.String(), at: node.Position}
		if c, ok := drifted[node.Address]; ok {
			t.failure, t.detail = c.Reason, screen.Capture(nil, func(p *screen.Printer) { view.Fields(p, c, false) })
		}
		tests = append(tests, t)
	}
	return tests
}
