package main

import (
	"bufio"
	"context"
	"slices"

	"github.com/belay-run/belay/cmd/belay/internal/watchdog"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
)

// call runs one of the runner's functions with the options that the flags set,
// with its progress shown, and under the watchdog until the bundle has loaded.
func call[T any](ctx context.Context, a *app, f func(context.Context, runner.Options) (T, error)) (result T, err error) {
	opts := a.opts
	listeners := []func(schema.Event){a.progress.Event, widen}
	if a.reports != nil {
		listeners = append(listeners, a.facts.Timeline.Event)
	}
	defer a.progress.Close()
	if a.eventsFile != "" {
		log, err := a.openEventLog()
		if err != nil {
			return result, err
		}
		defer log.close()
		listeners = slices.Insert(listeners, 0, log.write)
	}
	opts.Events = func(e schema.Event) {
		for _, hear := range listeners {
			hear(e)
		}
	}
	if opts.Path == "-" {
		// The time that the pipe's writer takes to start isn't the bundle's.
		in := bufio.NewReader(a.in)
		if _, err := await(ctx, func() ([]byte, error) { return in.Peek(1) }); ctx.Err() != nil {
			return result, err
		}
		opts.Stdin = in
	}
	return watchdog.Run(ctx, watchdog.Loading("the bundle"), func(loaded func()) (T, error) {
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
