package state

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A table holds bodies, found by the bundle and up to two more columns.
type table struct {
	name   string
	key    []string
	binary bool
}

var (
	keyTable     = &table{name: "belay_keys"}
	releaseTable = &table{name: "belay_releases"}
	recordTable  = &table{name: "belay_records", key: []string{"id"}}
	runTable     = &table{name: "belay_runs", key: []string{"run"}}
	entryTable   = &table{name: "belay_entries", key: []string{"run", "seq"}}
	logTable     = &table{name: "belay_logs", key: []string{"run", "seq"}}
	blobTable    = &table{name: "belay_blobs", key: []string{"id"}}
	chunkTable   = &table{name: "belay_chunks", key: []string{"id", "seq"}, binary: true}

	tables = []*table{keyTable, releaseTable, recordTable, runTable, entryTable, logTable, blobTable, chunkTable}
)

// rowsPerStatement saves round trips, and bounds how many statements get prepared.
const rowsPerStatement = 16

type key [2]any

// A row with a nil body stands for the removal of that row.
type row struct {
	table *table
	key   key
	body  []byte
}

func (t *table) columns() string { return strings.Join(append([]string{"bundle"}, t.key...), ", ") }

// write stores rows. Of two with one key, the later wins.
func (s *session) write(bundle string, rows []row) error {
	for _, t := range tables {
		var puts []row
		seen := map[key]bool{}
		for _, r := range slices.Backward(rows) {
			if r.table != t || seen[r.key] {
				continue
			}
			seen[r.key] = true
			if r.body != nil {
				puts = append(puts, r)
			} else if err := s.remove(t, bundle, r.key); err != nil {
				return err
			}
		}
		slices.Reverse(puts)
		for some := range slices.Chunk(puts, rowsPerStatement) {
			if err := s.upsert(t, bundle, some); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) upsert(t *table, bundle string, rows []row) error {
	args := []any{bundle}
	for _, r := range rows {
		var body any = r.body
		if !t.binary {
			body = string(r.body)
		}
		args = append(append(args, r.key[:len(t.key)]...), body, checksum(r.body))
	}
	return s.execOften(upserts()[t][len(rows)], args...)
}

// upserts holds each table's statements, by how many rows they store.
var upserts = sync.OnceValue(func() map[*table][]string {
	statements := map[*table][]string{}
	for _, t := range tables {
		statements[t] = []string{""}
		var tuples []string
		for n := 2; len(tuples) < rowsPerStatement; {
			tuple := "$1"
			for end := n + len(t.key) + 2; n < end; n++ {
				tuple += ", $" + strconv.Itoa(n)
			}
			tuples = append(tuples, tuple)
			statements[t] = append(statements[t], fmt.Sprintf(
				"INSERT INTO %s (%s, body, crc) VALUES (%s) ON CONFLICT (%[2]s) DO UPDATE SET body = excluded.body, crc = excluded.crc",
				t.name, t.columns(), strings.Join(tuples, "), (")))
		}
	}
	return statements
})

func (s *session) remove(t *table, bundle string, k key) error {
	query := "DELETE FROM " + t.name + " WHERE bundle = $1"
	for i, column := range t.key {
		query += fmt.Sprintf(" AND %s = $%d", column, i+2)
	}
	return s.execOften(query, append([]any{bundle}, k[:len(t.key)]...)...)
}

// read returns a bundle's rows. The clause follows `WHERE bundle = $1`.
func (db *database) read(t *table, bundle, clause string, args ...any) (rows []row, err error) {
	if db == nil {
		return nil, nil
	}
	r, crc := row{table: t}, int64(0)
	into := append([]any{&r.body, &crc}, []any{&r.key[0], &r.key[1]}[:len(t.key)]...)
	query := fmt.Sprintf("SELECT %s FROM %s WHERE bundle = $1 %s",
		strings.Join(append([]string{"body", "crc"}, t.key...), ", "), t.name, clause)
	err = db.use(func(s *session) error {
		return s.each(query, append([]any{bundle}, args...), into, func() error {
			if checksum(r.body) != crc {
				return damage("a row of " + t.name + " doesn't match its checksum")
			}
			rows = append(rows, r)
			return nil
		})
	})
	return rows, err
}

func checksum(body []byte) int64 { return int64(crc32.ChecksumIEEE(body)) }
