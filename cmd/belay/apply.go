package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

func (a *app) applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [BUNDLE]",
		Short: "Make the changes, verify them, and undo them on failure",
		Long: `Plan, make the changes, and verify the result. If anything fails, or you press
Ctrl-C, this run's steps are undone.

At a terminal belay asks first, and again for each delete. Without one it goes
ahead, unless the plan deletes, replaces or overwrites something: that takes
--yes, --allow-delete or a saved plan.`,
		Example: `  belay apply
  belay apply site --params prod.yaml --allow-delete 'page*' --message 'new look'
  helm template shop ./chart | belay apply - --name shop`,
	}
	flagSet{cmd: cmd}.text(&a.savedPlan, "plan", "FILE", "carry out this saved plan, without asking")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		if a.savedPlan == "" {
			return a.execute(ctx, runner.Apply)
		}
		if err := a.refuseReplanning(cmd); err != nil {
			return err
		}
		return a.execute(ctx, func(ctx context.Context, opts runner.Options) (*schema.Result, error) {
			return runner.ApplyPlan(ctx, opts, a.savedPlan)
		})
	}, a.filterFlags, a.convergeFlags, a.runFlags)
}

func (a *app) destroyCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "destroy [BUNDLE]",
		Short: "Remove what a bundle has installed",
		Long: `Delete what state holds for the bundle, dependents first. An adopted object gets
its original back, a retained one stays, and a protected one refuses the run.`,
		Example: `  belay destroy
  belay destroy --tag preview --yes`,
	}, func(ctx context.Context, _ []string) error {
		return a.execute(ctx, runner.Destroy)
	}, a.filterFlags, a.runFlags)
}

func (a *app) revertCommand() *cobra.Command {
	var run int
	cmd := a.command(&cobra.Command{
		Use:   "revert [BUNDLE]",
		Short: "Undo an earlier run",
		Long: `Put back what a run changed. This is a run of its own, with a plan, policies and
confirmation. An object that has changed since is left alone, and reported.`,
		Example: `  belay revert
  belay revert --run 12 --yes`,
	}, func(ctx context.Context, _ []string) error {
		return a.execute(ctx, func(ctx context.Context, opts runner.Options) (*schema.Result, error) {
			return runner.Revert(ctx, opts, run)
		})
	}, a.runFlags)
	flagSet{cmd: cmd}.number(&run, "run", 1, "the run to undo (default: the last that changed something)")
	return cmd
}

// A runFailure is the error of a run that had begun.
type runFailure struct {
	error
	result *schema.Result
}

// execute shows the plan, asks if it can, follows the run and shows its result.
func (a *app) execute(ctx context.Context, f func(context.Context, runner.Options) (*schema.Result, error)) error {
	if !a.opts.Yes && a.opts.Path != "-" && screen.IsTerminal(a.in) && screen.IsTerminal(a.err) {
		a.opts.Confirm = func(plan *schema.Plan) (bool, error) { return a.confirm(ctx, plan) }
	}
	a.opts.Planned = func(plan *schema.Plan) {
		a.facts.Plan = plan
		a.warn(plan.Diagnostics)
		a.progress.Expect(plan)
		part := document.Members{"changes": plan.Changes, "violations": plan.Violations, "summary": plan.Summary}
		a.show(part, func(p *screen.Printer) { view.Plan(p, plan, a.verbose) })
		if screen.IsTerminal(a.err) && len(plan.Changes) > 0 {
			a.progress.Aside(func(p *screen.Printer) { p.Line() }) // between the plan and what follows it there
		}
	}
	defer context.AfterFunc(ctx, a.progress.Interrupted)()

	result, err := call(ctx, a, f)
	if result == nil || err != nil && result.Run == 0 && len(result.Checks) == 0 {
		a.document = append(a.document, &schema.Result{Status: schema.RunFailed})
		return err
	}
	a.facts.Result = result
	a.show(result, func(p *screen.Printer) { view.Result(p, result) })
	if err != nil {
		return runFailure{err, result}
	}
	return nil
}
