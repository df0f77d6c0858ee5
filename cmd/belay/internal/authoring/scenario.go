package authoring

import (
	"context"
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"
)

// A scenario stands in for *testing.T. Like that, it ends a script by unwinding it.
type scenario struct {
	Result
	ctx    context.Context
	report func(Result)
}

type unwinding struct{}

func (t *scenario) Run(name string, f func(testscript.T)) {
	if t.ctx.Err() != nil {
		return
	}
	one := &scenario{Result: Result{Name: "scenario: " + name, Outcome: Passed}}
	if one.guard(f); one.Outcome == Passed {
		one.Result.Log = ""
	}
	t.report(one.Result)
}

func (t *scenario) guard(f func(testscript.T)) {
	defer func() {
		if r := recover(); r != nil && r != (unwinding{}) {
			t.Outcome, t.Result.Log = Failed, fmt.Sprint(t.Result.Log, r)
		}
	}()
	f(t)
}

func (t *scenario) end(outcome string) {
	t.Outcome = outcome
	panic(unwinding{})
}

func (t *scenario) Log(args ...any)   { t.Result.Log += fmt.Sprint(args...) }
func (t *scenario) Skip(args ...any)  { t.Log(args...); t.end(Skipped) }
func (t *scenario) Fatal(args ...any) { t.Log(args...); t.end(Failed) }
func (t *scenario) FailNow()          { t.end(Failed) }
func (t *scenario) Parallel()         {}
func (t *scenario) Verbose() bool     { return false }
