package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
	"github.com/belay-run/belay/schema"
)

const (
	exitFailed      = 1
	exitChanges     = 2
	exitInvalid     = 3
	exitRefused     = 4
	exitLocked      = 5
	exitInterrupted = 130
)

// An exitCode ends a command whose result has said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// A hinted error knows its own next move.
type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// An ending is how a command ended, for people and for the JSON document.
type ending struct {
	code int
	told bool // the result, just above, has the error in full

	Error       string             `json:"error,omitempty"`
	Diagnostics schema.Diagnostics `json:"diagnostics,omitempty"`
	Refusals    schema.Refusals    `json:"refusals,omitempty"`
	Holder      string             `json:"holder,omitempty"`
	Hints       []string           `json:"hints,omitempty"`
}

// finish reports err, prints the JSON document if one was asked for, and returns the exit code.
func (a *app) finish(ctx context.Context, err error) int {
	end := a.classify(ctx, err)
	a.progress.Aside(end.print)
	if err := a.writeReports(end); err != nil {
		a.alsoFail(&end, err)
	}
	if a.json {
		end.Diagnostics = append(a.warnings, end.Diagnostics...)
		text, err := document.Encode(append(a.document, end)...)
		if err != nil {
			a.alsoFail(&end, fmt.Errorf("can't write the result as JSON: %w", err))
			text, _ = document.Encode(end) // which is plain text
		}
		a.stdout.Raw(text)
	}
	if err := a.stdout.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) {
		a.alsoFail(&end, fmt.Errorf("can't write the result: %w", err))
	}
	return end.code
}

// alsoFail reports output that was lost. That fails a command which hasn't failed already.
func (a *app) alsoFail(end *ending, err error) {
	a.progress.Aside(ending{Error: err.Error()}.print)
	if end.code == 0 || end.code == exitChanges {
		end.code, end.Error = exitFailed, err.Error()
	}
}

func (a *app) classify(ctx context.Context, err error) ending {
	if err == nil {
		return ending{}
	}
	if ctx.Err() != nil { // whatever failed, or looked unready, may have done so for that reason
		return ending{code: exitInterrupted, Error: interruption{}.Error()}
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return ending{code: int(code)}
	}
	end := ending{code: exitFailed, Error: err.Error()}
	failure, ran := errors.AsType[runFailure](err)
	locked, isLocked := errors.AsType[schema.Locked](err)
	switch {
	case ran: // whatever the cause: codes 3 to 5 promise that nothing was changed
		end.Hints = a.failureHints(failure.result)
		end.told = !a.json && screen.IsTerminal(a.out)
	case errors.As(err, &end.Diagnostics):
		end.code = exitInvalid
	case errors.As(err, &end.Refusals):
		end.code, end.Hints = exitRefused, a.refusalHints(end.Refusals)
	case isLocked:
		end.code, end.Holder, end.Hints = exitLocked, locked.Holder, a.lockHints()
	}
	if own, ok := errors.AsType[hinted](err); ok {
		end.Hints = []string{own.hint}
	}
	return end
}

func (end ending) print(p *screen.Printer) {
	switch {
	case end.Diagnostics != nil:
		view.Diagnostics(p, end.Diagnostics)
	case end.Refusals != nil:
		view.Refusals(p, end.Refusals)
	case end.told:
		p.Wrap(screen.Alarm.Of("error: "), view.Gist(end.Error))
	case end.Error != "":
		p.Wrap(screen.Alarm.Of("error: "), end.Error)
	}
	for _, hint := range end.Hints {
		p.Line(screen.Cyan.Of("hint: "), hint) // not wrapped, so that its command can be copied
	}
}
