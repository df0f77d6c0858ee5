package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/runner"
)

func (a *app) schemaCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:   "schema [BUNDLE]",
		Short: "Print JSON Schema for bundles, for an editor",
		Long: `Print JSON Schema for the bundle language, with the spec of each built-in type and
of each of the bundle's own handlers. An editor that has it completes fields and
marks slips as you type. For most, start belay.yaml with this line:

  # yaml-language-server: $schema=.belay.schema.json`,
		Example: "  belay schema >.belay.schema.json",
	}, func(ctx context.Context, _ []string) error {
		if a.opts.Path == "" && bundleFileIn(".") != "" {
			a.opts.Path = "."
		}
		definition, err := call(ctx, a, runner.JSONSchema)
		if err != nil {
			return err
		}
		text, err := document.Indented(definition)
		a.show(document.Members{"schema": definition}, func(p *screen.Printer) { p.Raw(text) })
		return err
	}, a.rootFlag)
}
