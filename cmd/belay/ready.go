package main

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

// maxSavedObject is the limit on a bundle's text. One byte more is read, so that the reader can refuse it.
const maxSavedObject = 64 << 20

func (a *app) readyCommand() *cobra.Command {
	cmd := a.command(&cobra.Command{
		Use:   "ready FILE",
		Short: "Judge whether a saved Kubernetes object is ready",
		Long: `Judge one object, saved as YAML or JSON, by the rules that apply and status use.
It needs no cluster. The exit code is 1 unless the object is ready.`,
		Example: `  belay ready deployment.yaml
  kubectl get deployment web -o json | belay ready -`,
	}, func(ctx context.Context, args []string) error {
		object, err := await(ctx, func() ([]byte, error) { return a.readSaved(args[0]) })
		if err != nil {
			return err
		}
		verdict, err := call(ctx, a, func(ctx context.Context, o runner.Options) (schema.Readiness, error) {
			return runner.Ready(ctx, o, args[0], object)
		})
		if err != nil {
			return err
		}
		a.show(verdict, func(p *screen.Printer) {
			p.Block("", strings.TrimSuffix(string(verdict.State)+": "+verdict.Reason, ": ")+"\n")
		})
		if verdict.State != schema.Ready {
			return exitCode(exitFailed)
		}
		return nil
	}, a.scaleFlag)
	f := flagSet{cmd, "Bundle"}
	f.text(&a.opts.Path, "bundle", "BUNDLE", "use this bundle's settings.ready and modules")
	f.pairs(&a.opts.Params, "param", "set a param of that bundle")
	return cmd
}

func (a *app) readSaved(name string) ([]byte, error) {
	in := a.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, schema.Invalid("%v", err)
		}
		defer file.Close() //nolint:errcheck // it is only read
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, maxSavedObject+1))
	if err != nil {
		return nil, schema.Invalid("%v", err)
	}
	return data, nil
}
