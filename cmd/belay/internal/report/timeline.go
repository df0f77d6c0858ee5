package report

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/belay-run/belay/schema"
)

const (
	keptLines     = 50   // of a step's output: its last ones
	keptLineBytes = 1000 // of each
)

// What a span is about.
const (
	stepping = "step"
	undoing  = "undo"
	waiting  = "verify"
)

// A Timeline gathers a run's events into spans. [Timeline.Event] is safe for concurrent use.
type Timeline struct {
	mu    sync.Mutex
	spans []*span // as they were first heard of
	open  map[string]*span
}

// A span is a step, its undo, a hook, or a wait for readiness.
type span struct {
	address, kind string
	action        schema.Action
	outcome       schema.Outcome // empty for a hook, and for what was cut off
	start, end    time.Time
	output        []string
}

func (s *span) took() time.Duration { return s.end.Sub(s.start) }

// Event notes one event.
func (t *Timeline) Event(e schema.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e.Kind {
	case schema.StepStarted:
		delete(t.open, e.Address)
		t.span(e, stepping)
	case schema.StepOutput:
		t.span(e, stepping).say(e.Message)
	case schema.StepRetrying:
		t.span(e, stepping).say("retrying: " + e.Message)
	case schema.Waiting:
		t.span(e, waiting).say("waiting: " + e.Message)
	case schema.StepEnded:
		t.end(e, stepping)
	case schema.Checked:
		// Checks that wait together are told of together, so the event may come later than the end.
		s := t.end(e, waiting)
		if began := e.Time.Add(-e.Duration); began.Before(s.start) {
			s.start = began
		}
		s.end = s.start.Add(e.Duration)
	}
}

// span returns the address's open span, drawn out to the event, or else starts one.
func (t *Timeline) span(e schema.Event, kind string) *span {
	s := t.open[e.Address]
	if s == nil {
		if t.open == nil {
			t.open = map[string]*span{}
		}
		s = &span{address: e.Address, kind: kind, start: e.Time}
		t.open[e.Address], t.spans = s, append(t.spans, s)
	}
	s.end, s.action = e.Time, cmp.Or(e.Action, s.action)
	return s
}

func (t *Timeline) end(e schema.Event, kind string) *span {
	s := t.span(e, kind)
	if s.outcome = e.Outcome; slices.Contains([]schema.Outcome{schema.Undone, schema.UndoFailed, schema.UndoSkipped}, s.outcome) {
		s.kind = undoing
	}
	if e.Outcome == schema.Failed || e.Outcome == schema.UndoFailed {
		s.say(e.Message)
	}
	delete(t.open, e.Address)
	return s
}

func (s *span) say(line string) {
	if len(line) > keptLineBytes {
		line = line[:keptLineBytes] + "…"
	}
	s.output = append(s.output[max(len(s.output)-keptLines+1, 0):], line)
}

// bySubject returns the first span of each test, by suite and name.
func (t *Timeline) bySubject() map[[2]string]*span {
	suites := map[string]string{stepping: stepSuite, waiting: verifySuite}
	found := map[[2]string]*span{}
	for _, s := range slices.Backward(t.spans) {
		found[[2]string{suites[s.kind], s.address}] = s
	}
	return found
}
