package runner_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

func TestBadOptionsAreBadInput(t *testing.T) {
	for want, o := range map[string]runner.Options{
		"OnFailure":  {ApplyOptions: runner.ApplyOptions{OnFailure: "roll-back"}},
		"OnConflict": {PlanOptions: runner.PlanOptions{OnConflict: "mine"}},
		"Parallel":   {PlanOptions: runner.PlanOptions{Parallel: -1}},
		"timeout":    {ApplyOptions: runner.ApplyOptions{RollbackTimeout: -time.Second}},
	} {
		_, err := runner.Apply(t.Context(), o)
		if _, ok := errors.AsType[schema.Diagnostics](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input about %s", err, want)
		}
	}
}
