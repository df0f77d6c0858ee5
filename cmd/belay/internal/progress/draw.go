package progress

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/cmd/belay/internal/view"
)

const (
	maxAddress = 46 // a longer one isn't lined up with
	maxTasks   = 8  // in the live area
	frameTime  = 100 * time.Millisecond
	heartbeat  = 20 * time.Second // between reminders in a log: some CI systems end a silent job
	spinner    = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
)

// line prints a lasting line. The next frame draws the live area again below it.
func (r *Reporter) line(head, body any) {
	r.erase()
	r.p.Wrap(head, body)
}

// flush drops write errors: a run goes on when nobody reads its progress.
func (r *Reporter) flush() { _ = r.p.Flush() }

// name returns the address after the sign of an outcome or a state, padded to its column.
func (r *Reporter) name(kind any, address string) screen.Text {
	return view.Marked(fmt.Sprint(kind), r.pad(address))
}

func (r *Reporter) pad(address string) string {
	return address + strings.Repeat(" ", max(r.column-screen.Join(address).Width(), 0)+2)
}

func took(d time.Duration) screen.Span {
	if d < time.Second {
		return screen.Span{}
	}
	return screen.Dim.Of("(", d.Round(time.Second), ")")
}

// wake starts the ticker, unless it runs.
func (r *Reporter) wake() {
	if r.stop != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.stop = cancel
	go func() {
		for tick := time.Tick(frameTime); ; {
			select {
			case <-ctx.Done():
				return
			case now := <-tick:
				r.tick(now)
			}
		}
	}()
}

// rest stops the ticker and forgets what was under way.
func (r *Reporter) rest() {
	if r.stop != nil {
		r.stop()
	}
	r.stop, r.active = nil, nil
	r.erase()
}

func (r *Reporter) tick(now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.flush()
	if r.p.Live {
		r.draw(now)
		return
	}
	for _, t := range r.active {
		if now.Sub(t.mentioned) >= heartbeat {
			t.mentioned = now
			r.line(r.name("pending", t.address), t.status(now))
		}
	}
}

func (t *task) status(now time.Time) screen.Text {
	return screen.Spaced(": ", screen.Spaced(" ", cmp.Or(t.doing, "running"), took(now.Sub(t.started))), screen.Dim.Of(view.Gist(t.detail)))
}

func (r *Reporter) draw(now time.Time) {
	r.erase()
	if len(r.active) == 0 {
		return
	}
	r.frame++
	frames := []rune(spinner)
	sign := screen.Cyan.Of(string(frames[r.frame%len(frames)]))
	var lines []screen.Text
	for _, t := range r.active[:min(len(r.active), maxTasks)] {
		lines = append(lines, screen.Join(sign, " ", r.pad(t.address), t.status(now)))
	}
	if r.ended < r.steps {
		lines = append(lines, screen.Join(screen.Dim.Of("  ", r.ended, " of ", r.steps, " finished, ", len(r.active), " under way")))
	}
	for _, line := range lines {
		r.p.Line(line.Clip(cmp.Or(r.p.Width(), 80)))
	}
	r.drawn = len(lines)
}

func (r *Reporter) erase() {
	if r.drawn > 0 {
		r.p.Raw(fmt.Sprintf("\r\x1b[%dA\x1b[J", r.drawn))
		r.drawn = 0
	}
}
