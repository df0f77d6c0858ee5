package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

func (a *app) policyCommand() *cobra.Command {
	return parent("policy", "Test and publish policy packs", a.policyTestCommand(), a.policyPushCommand())
}

func (a *app) policyTestCommand() *cobra.Command {
	cmd := a.command(&cobra.Command{
		Use:   "test DIR",
		Short: "Run a pack's test cases",
		Long: `Judge each made-up change under tests: in the pack's files, and compare the verdict
with the one that the case expects. Nothing is inspected or changed. The exit code
is 1 if a case fails.`,
		Example: `  belay policy test ./policies
  belay policy test ./exceptions --policy ./policies`,
	}, func(ctx context.Context, args []string) error {
		a.opts.Policies = append(args, a.opts.Policies...)
		tests, err := call(ctx, a, runner.TestPolicies)
		if err != nil {
			return err
		}
		a.show(document.Members{"tests": tests}, func(p *screen.Printer) { view.PolicyTests(p, tests) })
		if slices.ContainsFunc(tests, func(t schema.PolicyTest) bool { return !t.Passed }) {
			return exitCode(exitFailed)
		}
		return nil
	})
	flagSet{cmd: cmd}.list(&a.opts.Policies, "policy", "DIR", "a further pack: a folder or oci://…")
	return cmd
}

func (a *app) policyPushCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "push DIR REFERENCE",
		Short: "Upload a pack to an OCI registry",
		Long: `Check the pack, upload its folder less the hidden files with your Docker
credentials, and print the reference that pins it.`,
		Example: "  belay policy push ./policies oci://registry.example.com/platform/policies:3",
	}, func(ctx context.Context, args []string) error {
		pinned, err := call(ctx, a, func(ctx context.Context, o runner.Options) (string, error) {
			return runner.PushPolicies(ctx, o, args[0], args[1])
		})
		if err != nil {
			return err
		}
		a.show(document.Members{"source": pinned}, func(p *screen.Printer) {
			p.Line("Pushed ", screen.Bold.Of(args[0]), ". To judge by it:")
			p.Line("--policy ", pinned)
		})
		return nil
	})
}
