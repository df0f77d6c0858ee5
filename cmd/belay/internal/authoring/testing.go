package authoring

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

// A Result is how one scenario, or one stage of the conformance check, went.
type Result struct {
	Name    string `json:"name"`
	Outcome string `json:"outcome"`
	Log     string `json:"log,omitempty"` // unless it passed
}

// The outcomes.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// A Suite is the tests in a handler's folder.
type Suite struct {
	Dir    string
	Update bool // rewrite the scenarios' golden files
	Report func(Result)

	module *Module
	key    string // for the tests' states, so that they make no key file for the user
}

// Run builds the module, and runs the scenarios and the conformance check.
func (s Suite) Run(ctx context.Context) (err error) {
	if s.module, err = current(ctx, s.Dir); err != nil {
		return err
	}
	if s.key, err = runner.NewKey(); err != nil {
		return err
	}
	scenarios, example := filesIn(filepath.Join(s.Dir, "testdata"), ".txtar"), filepath.Join(s.Dir, "example")
	hasExample := slices.ContainsFunc(filesIn(example, ""), func(file string) bool { return strings.HasPrefix(filepath.Base(file), "belay.") })
	if len(scenarios) == 0 && !hasExample {
		return schema.Invalid("%s has no scenario in testdata and no bundle in example", s.Dir)
	}
	if len(scenarios) > 0 {
		err = s.runScenarios(ctx, scenarios)
	}
	if err == nil && hasExample && ctx.Err() == nil {
		err = s.conform(ctx, example)
	}
	return err
}

func (s Suite) runScenarios(ctx context.Context, files []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	belay := func(ts *testscript.TestScript, neg bool, args []string) {
		if err := ts.Exec(self, args...); err != nil && !neg {
			ts.Fatalf("belay failed: %v", err)
		} else if err == nil && neg {
			ts.Fatalf("belay succeeded, and should have failed")
		}
	}
	all := &scenario{ctx: ctx, report: s.Report}
	all.guard(func(t testscript.T) {
		testscript.RunT(t, testscript.Params{
			Files: files, UpdateScripts: s.Update, Setup: s.setUp,
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"belay": belay},
		})
	})
	if all.Outcome == Failed {
		return fmt.Errorf("running the scenarios: %s", all.Result.Log)
	}
	return nil
}

// setUp gives a scenario the module and the user's environment, but never the user's state.
func (s Suite) setUp(env *testscript.Env) error {
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BELAY_STATE=") })
	own := slices.DeleteFunc(env.Vars, func(v string) bool { return strings.HasPrefix(v, "HOME=") })
	env.Vars = slices.Concat(own[:1], inherited, own, []string{"BELAY_KEY=" + s.key, "BELAY_OPERATOR=tester"})
	return write(filepath.Join(env.WorkDir, FileName(s.module.Manifest)), s.module.Data)
}
