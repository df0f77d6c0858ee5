package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/belay-run/belay/runner"
)

func (a *app) showCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "show FILE",
		Short: "Show a saved plan",
		Long:  "Show a plan that belay plan --out has saved. This needs no bundle, state or target.",
		Example: `  belay show release.plan
  belay show release.plan --json`,
	}, func(_ context.Context, args []string) error {
		plan, err := runner.ShowPlan(args[0])
		if err == nil {
			a.showPlan(plan)
		}
		return err
	}, a.verboseFlag, a.reportFlag)
}

// refuseReplanning fails if a flag would shape a plan that has been made already.
func (a *app) refuseReplanning(cmd *cobra.Command) (err error) {
	shaping := &cobra.Command{}
	a.filterFlags(shaping)
	a.convergeFlags(shaping)
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if shaping.Flag(f.Name) != nil {
			err = misuse(cmd, fmt.Sprintf("--%s can't change a saved plan", f.Name), "give it to `belay plan --out` instead")
		}
	})
	return err
}
