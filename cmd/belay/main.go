// Belay shows what a bundle would change, changes it, and proves that the result
// works. Run "belay help" for its commands.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// stdio is what a command has of its process.
type stdio struct {
	in        io.Reader
	out, err  io.Writer
	lookupEnv func(string) (string, bool)
}

func (s stdio) getenv(name string) string {
	value, _ := s.lookupEnv(name)
	return value
}

func main() {
	abortOnCrash()
	os.Exit(run(interruptible(), os.Args[1:], stdio{os.Stdin, os.Stdout, os.Stderr, os.LookupEnv}))
}

// run carries out one command line, and returns its exit code.
func run(ctx context.Context, args []string, std stdio) int {
	a := newApp(std)
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if !a.started && errors.Is(err, syscall.EPIPE) { // of a completion script
		return 0
	}
	if err != nil && !a.started {
		a.json = asksForJSON(args)
		err = usageError(cmd, err)
	}
	return a.finish(ctx, err)
}

// interruptible returns a context that the first SIGINT or SIGTERM cancels. The
// second ends the process, and leaves the rest to the next run.
func interruptible() context.Context {
	// A reader that goes away must not end a run half-way. SIGPIPE is caught rather
	// than ignored, as the commands that belay starts would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel(interruption{})
		<-signals
		os.Exit(exitInterrupted)
	}()
	return ctx
}

// An interruption is [context.Canceled] in a user's words.
type interruption struct{}

func (interruption) Error() string { return "interrupted" }
func (interruption) Unwrap() error { return context.Canceled }
