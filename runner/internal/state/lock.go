package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/belay-run/belay/schema"
)

const (
	unnamedHolder = "another run"
	lockPoll      = 25 * time.Millisecond
	// lockGrace covers the moment between a holder's death and the end of its lock.
	lockGrace = 500 * time.Millisecond
)

func (s *Store) lock(ctx context.Context, cfg Config) error {
	start, told := time.Now(), false
	for {
		if locked, err := s.backend.tryLock(s.db, describe(cfg.Holder)); locked || err != nil {
			return err
		}
		// With no holder, it was only a reader looking, or the lock has just come free.
		holder, err := s.backend.holder(s.db)
		switch waited := time.Since(start); {
		case err != nil:
			return err
		case holder != "" && waited >= max(cfg.LockTimeout, lockGrace):
			return schema.Locked{Holder: holder}
		case holder != "" && cfg.LockTimeout > 0 && !told:
			cfg.Notice("waiting for the state's lock, which is held by " + holder)
			told = true
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func describe(who string) string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s (pid %d on %s, since %s)",
		cmp.Or(who, "belay"), os.Getpid(), cmp.Or(host, "an unnamed host"), time.Now().UTC().Format(time.RFC3339))
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(lockPoll):
		return nil
	}
}

// Unlock names the lock's holder, if there is one. On PostgreSQL it also ends the
// holder's connection, and returns once the lock is free.
func Unlock(ctx context.Context, cfg Config) (holder string, ended bool, err error) {
	b, err := backendFor(cfg)
	if err != nil {
		return "", false, err
	}
	db, err := b.connect(ctx, false)
	if db == nil {
		return "", false, err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	if holder, err = b.holder(db); holder == "" {
		return "", false, err
	}
	if ended, err = b.evict(db); !ended {
		return holder, false, err
	}
	for deadline := time.Now().Add(db.patience); time.Now().Before(deadline); {
		if now, err := b.holder(db); err != nil || now != holder {
			return holder, true, err
		}
		if err := pause(ctx); err != nil {
			return holder, true, err
		}
	}
	return holder, true, errors.New("the server was told to end the holder's connection, but still keeps its lock")
}
