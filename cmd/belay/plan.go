package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

func (a *app) planCommand() *cobra.Command {
	var detailed bool
	cmd := a.command(&cobra.Command{
		Use:   "plan [BUNDLE]",
		Short: "Show what apply would change",
		Long: `Inspect the live objects, compare them with the bundle, and let the policies judge
the difference. Nothing is changed. The exit code is 4 if apply would be refused,
unless that is only for what --max-grants withholds.

  + create   ← adopt   ~ update   ± replace   → move   - delete   / forget`,
		Example: `  belay plan
  belay plan --param env=prod --only 'web*'
  belay plan --policy ./policies --out release.plan --detailed-exitcode`,
	}, func(ctx context.Context, _ []string) error {
		plan, err := call(ctx, a, func(ctx context.Context, opts runner.Options) (*schema.Plan, error) {
			if a.savedPlan != "" {
				return runner.SavePlan(ctx, opts, a.savedPlan)
			}
			return runner.Plan(ctx, opts)
		})
		if plan != nil {
			a.showPlan(plan)
		}
		if err == nil {
			for _, beyond := range plan.Refusals {
				a.note("apply would be refused: " + beyond.Error())
			}
		}
		if err == nil && a.savedPlan != "" {
			a.note("saved; carry it out with " + a.suggest("apply", "--plan", a.savedPlan))
		}
		if err == nil && detailed && view.HasChanges(plan) {
			return exitCode(exitChanges)
		}
		return err
	}, a.liveFlags, a.filterFlags, a.convergeFlags, a.judgeFlags, a.verboseFlag, a.reportFlag)
	flagSet{cmd: cmd}.text(&a.savedPlan, "out", "FILE", "save the plan, for belay apply --plan")
	flagSet{cmd: cmd}.toggle(&detailed, "detailed-exitcode", "exit with 2 if there are changes")
	return cmd
}

func (a *app) showPlan(plan *schema.Plan) {
	a.facts.Plan = plan
	a.warn(plan.Diagnostics)
	a.show(plan, func(p *screen.Printer) { view.Plan(p, plan, a.verbose) })
}

func (a *app) driftCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "drift [BUNDLE]",
		Short: "Show what has changed outside belay",
		Long: `Compare the live objects with what belay last applied, whatever the bundle says
today. Nothing is changed. The exit code is 2 if anything has drifted.`,
		Example: `  belay drift
  belay drift --target tag:web --json`,
	}, func(ctx context.Context, _ []string) error {
		plan, err := call(ctx, a, runner.Drift)
		if err != nil {
			return err
		}
		a.facts.Drift = plan
		a.warn(plan.Diagnostics)
		a.show(plan, func(p *screen.Printer) { view.Drift(p, plan, a.verbose) })
		if len(plan.Changes) > 0 {
			return exitCode(exitChanges)
		}
		return nil
	}, a.liveFlags, a.filterFlags, a.verboseFlag, a.reportFlag)
}
