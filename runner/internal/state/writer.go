package state

import (
	"errors"
	"runtime"
	"sync"
	"time"
)

// heartbeat is how often an idle writer checks that it still has the state.
const heartbeat = time.Second

// A writer stores all that arrived during one sync in the next transaction, so
// concurrent steps share the cost of reaching the disk.
type writer struct {
	db       *database
	bundle   string
	requests chan request
	stopping chan struct{}
	stopped  chan struct{}
	once     sync.Once
}

type request struct {
	rows []row
	done chan error
}

func startWriter(db *database, bundle string) *writer {
	w := &writer{
		db: db, bundle: bundle,
		requests: make(chan request), stopping: make(chan struct{}), stopped: make(chan struct{}),
	}
	go w.run()
	return w
}

// write returns once the rows are on disk.
func (w *writer) write(rows ...row) error {
	r := request{rows, make(chan error, 1)}
	select {
	case w.requests <- r:
		return <-r.done
	case <-w.stopped:
		return errors.New("the state is closed")
	}
}

func (w *writer) run() {
	defer close(w.stopped)
	idle := time.NewTicker(heartbeat)
	defer idle.Stop()
	for {
		select {
		case first := <-w.requests:
			w.store(w.gather(first))
			idle.Reset(heartbeat)
		case <-idle.C:
			_ = w.db.use(w.db.alive) // a failure closes db.lost, and fails every later write
		case <-w.stopping:
			return
		}
	}
}

// gather gives way to the steps that are ready to run, for as long as that brings more commits.
func (w *writer) gather(first request) []request {
	for group, had := []request{first}, 0; ; {
		select {
		case next := <-w.requests:
			group = append(group, next)
		default:
			if len(group) == had {
				return group
			}
			had = len(group)
			runtime.Gosched()
		}
	}
}

func (w *writer) store(group []request) {
	var rows []row
	for _, r := range group {
		rows = append(rows, r.rows...)
	}
	err := w.db.transact(func(s *session) error {
		if err := s.write(w.bundle, rows); err != nil {
			return err
		}
		return w.db.reachable()
	})
	for _, r := range group {
		r.done <- err
	}
}

func (w *writer) stop() {
	w.once.Do(func() { close(w.stopping) })
	<-w.stopped
}
