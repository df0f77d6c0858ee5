package shell

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxPending   = 256             // requests sent and not yet answered
	closeTimeout = 3 * time.Second // for the far end to tidy up
)

// A link is one running shell; link.sh is its other half. Requests don't wait for
// each other's answers, so concurrent callers share their round trips.
type link struct {
	name  string // of the target
	mark  string
	dir   string // where the shell started
	cmd   *exec.Cmd
	stdin io.WriteCloser

	turn    chan struct{}    // held while writing to stdin
	pending chan chan answer // in the order of the requests
	gone    chan struct{}    // closed once err is set
	err     error

	jobs   sync.Map     // number → *job
	serial atomic.Int64 // numbers the jobs
	temps  atomic.Int64 // numbers the temporary files
}

// run runs a script in a subshell and returns what it printed. It holds up the
// requests behind it, so it is for work on files and not for a user's commands.
func (l *link) run(ctx context.Context, script string) ([]byte, error) {
	a, err := l.attempt(ctx, script)
	if err != nil {
		return nil, err
	}
	return a.out, a.failure()
}

// attempt is run for a caller that judges the answer itself.
func (l *link) attempt(ctx context.Context, script string) (answer, error) {
	return l.ask(ctx, "{ belay_err=$({ "+script+"\n} 2>&1 >&8 </dev/null); belay_reply $?; }")
}

// tell runs statements in the shell itself. The braces keep a request that the end of
// the link cut short from running at all.
func (l *link) tell(ctx context.Context, statements string) error {
	_, err := l.ask(ctx, "{ "+statements+"\nbelay_reply 0; }")
	return err
}

// ask sends a request that makes one answer.
func (l *link) ask(ctx context.Context, request string) (answer, error) {
	if strings.Contains(request, "\x00") {
		return answer{}, errNUL
	}
	reply := make(chan answer, 1)
	if err := l.send(ctx, func() {
		l.expect(reply)
		l.write(request + "\n")
	}); err != nil {
		return answer{}, err
	}
	return l.await(ctx, reply)
}

// feed runs a script with data as its input. A shell reads ahead, so the data waits
// until the shell asks for it, and the next request until the shell has it all.
func (l *link) feed(ctx context.Context, script string, data []byte) error {
	result := make(chan answer, 1)
	if err := l.send(ctx, func() {
		asks, done := make(chan answer, 1), make(chan answer, 1)
		l.expect(asks)
		l.expect(done)
		l.write(fmt.Sprintf("{ belay_receive %d %s; }\n", len(data), quote(script)))
		if _, err := l.await(context.Background(), asks); err != nil {
			return
		}
		_, _ = l.stdin.Write(data)
		if a, err := l.await(context.Background(), done); err == nil {
			result <- a
		}
	}); err != nil {
		return err
	}
	a, err := l.await(ctx, result)
	if err != nil {
		return err
	}
	return a.failure()
}

// send starts an exchange when its turn comes. Once begun it runs to its end, also
// if its caller gives up, or the next request would land in the middle of it.
func (l *link) send(ctx context.Context, exchange func()) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case l.turn <- struct{}{}:
		go func() {
			exchange()
			<-l.turn
		}()
		return nil
	case <-l.gone:
		return l.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *link) expect(reply chan answer) {
	select {
	case l.pending <- reply:
	case <-l.gone:
	}
}

// write leaves errors to the reader, which sees the link end and learns why.
func (l *link) write(text string) { _, _ = io.WriteString(l.stdin, text) }

func (l *link) await(ctx context.Context, reply <-chan answer) (answer, error) {
	select {
	case a := <-reply:
		return a, nil
	case <-l.gone:
		return answer{}, l.err
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
}

func (l *link) alive() bool {
	select {
	case <-l.gone:
		return false
	default:
		return true
	}
}

// close ends the shell's input, and kills the program if it is still there after grace.
func (l *link) close(grace time.Duration) {
	_ = l.stdin.Close()
	select {
	case <-l.gone:
	case <-time.After(grace):
		_ = l.cmd.Process.Kill()
	}
}
