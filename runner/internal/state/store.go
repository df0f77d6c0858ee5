// Package state stores a bundle's records, runs, logs and before-images in
// SQLite or PostgreSQL. The SQL is the same for both; a backend supplies only
// the connection and the lock.
package state

import (
	"context"
	"errors"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/belay-run/belay/schema"
)

// Config says which state to open, and how.
type Config struct {
	Location    string        // a folder, a database file or a postgres:// URL; default Dir/.belay
	Dir         string        // the bundle's folder
	Bundle      string        // the bundle's name; one database holds many
	Write       bool          // take the lock, and create the database if there is none
	LockTimeout time.Duration // how long to wait for the lock
	Holder      string        // who is running what; the host, pid and time are added
	Key         string        // an age identity; default the key file, with SQLite
	Notice      func(string)  // may be nil
}

// A Store is the state of one bundle. It is safe for concurrent use. A writer
// holds the lock until Close; a reader sees one snapshot.
type Store struct {
	bundle  string
	backend backend
	db      *database // nil for a reader where nothing was ever stored
	keys    *keyring
	holder  string // for a reader, who had the lock when the snapshot was taken
	large   largeValues

	writer  *writer // nil for a reader
	uploads uploads
	lastLog atomic.Int64
}

// A backend is all that differs between SQLite and PostgreSQL.
type backend interface {
	// connect returns nil for a reader if there is no state yet.
	connect(ctx context.Context, write bool) (*database, error)
	tryLock(db *database, holder string) (bool, error)
	// holder is empty if nobody has the lock.
	holder(*database) (string, error)
	// evict takes the lock from its holder, if that can be done.
	evict(*database) (bool, error)
	unlock(*database) error
	// keyFiles lists where a key file may be, the best place first.
	keyFiles() []string
}

// Open connects to the state. A writer fails with [schema.Locked] if another
// has the lock.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	if cfg.Notice == nil {
		cfg.Notice = func(string) {}
	}
	b, err := backendFor(cfg)
	if err != nil {
		return nil, err
	}
	s := &Store{bundle: cfg.Bundle, backend: b}
	if s.keys, err = newKeyring(cfg.Key, b.keyFiles(), cfg.Notice); err != nil {
		return nil, err
	}
	if s.db, err = b.connect(ctx, cfg.Write); err != nil {
		return nil, err
	}
	switch {
	case cfg.Write:
		err = s.startWriting(ctx, cfg)
	case s.db != nil:
		err = s.startReading()
	}
	if err == nil {
		s.keys.recorded, err = s.recipient(s.bundle)
	}
	if err != nil {
		_ = s.Close() // the first error is the one that explains
		return nil, err
	}
	return s, nil
}

var (
	postgresURL = regexp.MustCompile(`^postgres(ql)?://`)
	notAPath    = regexp.MustCompile(`^\s*[\w+"']+://|^postgres(ql)?:|(^|\s)(host|password|dbname)=`)
)

func backendFor(cfg Config) (backend, error) {
	switch {
	case postgresURL.MatchString(cfg.Location):
		return newPostgres(cfg.Location, cfg.Bundle)
	case notAPath.MatchString(cfg.Location):
		return nil, badInput("the state's location must be a path, or a URL that starts with postgres://")
	}
	return newSQLite(cfg)
}

func badInput(message string) error {
	return schema.Diagnostics{{Severity: schema.Error, Message: message}}
}

func (s *Store) startWriting(ctx context.Context, cfg Config) error {
	if err := s.lock(ctx, cfg); err != nil {
		return err
	}
	s.writer = startWriter(s.db, s.bundle)
	var last int64
	err := s.db.get("SELECT COALESCE(MAX(seq), 0) FROM belay_logs WHERE bundle = $1", []any{s.bundle}, &last)
	s.lastLog.Store(last)
	return err
}

// startReading asks for the holder on both sides of taking the snapshot, so that
// a run which starts or ends just then isn't mistaken for one that was killed.
func (s *Store) startReading() (err error) {
	if s.holder, err = s.backend.holder(s.db); err != nil {
		return err
	}
	if err := s.db.snapshot(); err != nil || s.holder != "" {
		return err
	}
	s.holder, err = s.backend.holder(s.db)
	return err
}

// Lost is closed once the lock is lost. Every Commit fails from then on.
func (s *Store) Lost() <-chan struct{} {
	if s.db == nil {
		return nil
	}
	return s.db.lost
}

// Close gives up the lock and the connection.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	if s.writer == nil {
		return s.db.close()
	}
	s.writer.stop()
	return errors.Join(s.backend.unlock(s.db), s.db.close())
}
