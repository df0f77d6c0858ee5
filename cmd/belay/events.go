package main

import (
	"errors"
	"os"
	"sync"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/schema"
)

// An eventLog writes events as JSON lines, unbuffered so that a reader can follow them.
type eventLog struct {
	mu   sync.Mutex
	file *os.File
	err  error // the first failure; the run goes on without its log
	warn func(schema.Diagnostics)
}

func (a *app) openEventLog() (*eventLog, error) {
	file, err := os.OpenFile(a.eventsFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, schema.Invalid("--events: %v", err)
	}
	return &eventLog{file: file, warn: a.warn}, nil
}

func (l *eventLog) write(e schema.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return
	}
	line, err := document.Line(struct {
		Format int `json:"format"`
		schema.Event
	}{document.Format, e})
	if l.err = err; err == nil {
		_, l.err = l.file.WriteString(line)
	}
}

func (l *eventLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := errors.Join(l.err, l.file.Close()); err != nil {
		l.warn(schema.Diagnostics{{Severity: schema.Warning, Message: "the events file is incomplete: " + err.Error()}})
	}
}
