package main

import (
	"bufio"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/progress"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/cmd/belay/internal/watchdog"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

// An app is one command line as it runs.
type app struct {
	stdio
	stdout   *screen.Printer
	progress *progress.Reporter // owns standard error

	// What the flags set.
	opts       runner.Options
	json       bool
	verbose    bool
	eventsFile string

	started  bool  // the command line was understood
	document []any // the parts of the JSON document
	warnings schema.Diagnostics
}

func newApp(std stdio) *app {
	return &app{
		stdio:    std,
		stdout:   screen.New(std.out, std.getenv),
		progress: progress.New(screen.New(std.err, std.getenv)),
	}
}

// An action is what a command does with its arguments.
type action func(ctx context.Context, args []string) error

// command completes cmd with its flags and its action. The arguments follow from
// cmd.Use, as in "mv FROM TO [BUNDLE]"; a BUNDLE goes into the options.
func (a *app) command(cmd *cobra.Command, do action, groups ...flagGroup) *cobra.Command {
	names := strings.Fields(cmd.Use)[1:]
	if cmd.Args == nil {
		cmd.Args = arguments(names)
	}
	for _, add := range groups {
		add(cmd)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		if n := len(names); n > 0 && names[n-1] == "[BUNDLE]" && len(args) == n {
			a.opts.Path = args[n-1]
		}
		if cmd.Flag("state") != nil {
			if err := a.readEnvironment(); err != nil {
				return err
			}
		}
		return do(cmd.Context(), args)
	}
	return cmd
}

// readEnvironment takes the state's place and key from the environment.
func (a *app) readEnvironment() error {
	for _, v := range []struct {
		name string
		into *string
	}{{"BELAY_STATE", &a.opts.State}, {"BELAY_KEY", &a.opts.Key}} {
		value, set := a.lookupEnv(v.name)
		if !set || *v.into != "" {
			continue
		}
		if *v.into = strings.TrimSpace(value); *v.into == "" {
			return schema.Diagnostics{{
				Severity:   schema.Error,
				Message:    v.name + " is set but empty, which is how a missing CI secret arrives",
				Suggestion: "give it a value, or unset it to use the default",
			}}
		}
	}
	return nil
}

// call runs one of the runner's functions with the options that the flags set,
// with its progress shown, and under the watchdog until the bundle has loaded.
func call[T any](ctx context.Context, a *app, f func(context.Context, runner.Options) (T, error)) (result T, err error) {
	opts := a.opts
	opts.Events = a.progress.Event
	defer a.progress.Close()
	if a.eventsFile != "" {
		log, err := a.openEventLog()
		if err != nil {
			return result, err
		}
		defer log.close()
		opts.Events = func(e schema.Event) { log.write(e); a.progress.Event(e) }
	}
	if opts.Path == "-" {
		// The time that the pipe's writer takes to start isn't the bundle's.
		in := bufio.NewReader(a.in)
		if _, err := await(ctx, func() ([]byte, error) { return in.Peek(1) }); ctx.Err() != nil {
			return result, err
		}
		opts.Stdin = in
	}
	limits := watchdog.Limits{Time: 30 * time.Second, Heap: 2 << 30}
	return watchdog.Run(ctx, limits, func(loaded func()) (T, error) {
		opts.Loaded = loaded
		return f(ctx, opts)
	})
}

// await makes a read that can't be cancelled give way to ctx.
func await[T any](ctx context.Context, read func() (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answers := make(chan answer, 1)
	go func() {
		value, err := read()
		answers <- answer{value, err}
	}()
	select {
	case got := <-answers:
		return got.value, got.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// show gives a command's result: with --json as part of the document (a struct, or
// document.Members), and otherwise as the text that print writes.
func (a *app) show(part any, print func(*screen.Printer)) {
	if a.json {
		a.document = append(a.document, part)
		return
	}
	a.progress.Aside(func(*screen.Printer) {
		print(a.stdout)
		_ = a.stdout.Flush() // the error is kept for finish
	})
}

// warn shows problems that don't stop the command.
func (a *app) warn(warnings schema.Diagnostics) {
	a.warnings = append(a.warnings, warnings...)
	a.progress.Aside(func(p *screen.Printer) { view.Diagnostics(p, warnings) })
}

// note tells a person something that is neither a result nor a problem.
func (a *app) note(message string) {
	a.progress.Event(schema.Event{Kind: schema.Notice, Message: message})
}
