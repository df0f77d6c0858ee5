package state

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// rowsPerPage bounds the memory of a copy, where a row may be a chunk or a long log.
const rowsPerPage = 32

// CopyTo gives another store, which must be a writer and hold nothing of its
// bundle, all of this one's state in one transaction. Secrets stay sealed on the
// way, so it needs no key.
func (s *Store) CopyTo(ctx context.Context, to *Store) error {
	if to.writer == nil {
		return errReadOnly
	}
	if empty, err := s.empty(); err != nil {
		return err
	} else if empty {
		return fmt.Errorf("there is no state of %s to copy", s.bundle)
	}
	if empty, err := to.empty(); err != nil {
		return err
	} else if !empty {
		return fmt.Errorf("%s already holds a state of %s, which a copy won't replace", to.db.name, to.bundle)
	}
	err := to.db.transact(func(tx *session) error {
		for _, t := range tables {
			if err := s.eachPage(ctx, t, func(rows []row) error { return tx.write(to.bundle, rows) }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if s.keys.inUse() && s.keys.given == nil && len(to.keys.files) == 0 && len(s.keys.files) > 0 {
		file := s.keys.files[max(slices.IndexFunc(s.keys.files, exists), 0)]
		s.keys.notice("the copy's secrets need BELAY_KEY to be set to the key in " + file)
	}
	return nil
}

func (s *Store) empty() (bool, error) {
	for _, t := range []*table{recordTable, runTable, releaseTable} {
		if rows, err := s.db.read(t, s.bundle, "LIMIT 1"); err != nil || len(rows) > 0 {
			return false, err
		}
	}
	return true, nil
}

func (s *Store) eachPage(ctx context.Context, t *table, f func([]row) error) error {
	after, args := "", []any(nil)
	for ctx.Err() == nil {
		rows, err := s.db.read(t, s.bundle, fmt.Sprintf("%s ORDER BY %s LIMIT %d", after, t.columns(), rowsPerPage), args...)
		if err != nil {
			return err
		}
		if err := f(rows); err != nil || len(rows) < rowsPerPage {
			return err
		}
		args = rows[len(rows)-1].key[:len(t.key)]
		after = fmt.Sprintf("AND (%s) > (%s)", strings.Join(t.key, ", "), strings.Join([]string{"$2", "$3"}[:len(t.key)], ", "))
	}
	return ctx.Err()
}
