package testscripts

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["zipgrep"] = cmdZipgrep
	commands["zipedit"] = cmdZipedit
	commands["zipflip"] = cmdZipflip
}

// openZip reads a saved plan.
func openZip(ts *testscript.TestScript, name string) (*zip.Reader, []byte) {
	data := []byte(ts.ReadFile(name))
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	ts.Check(err)
	return archive, data
}

func entryText(ts *testscript.TestScript, entry *zip.File) string {
	r, err := entry.Open()
	ts.Check(err)
	data, err := io.ReadAll(r)
	ts.Check(err)
	return string(data)
}

// cmdZipgrep checks that an entry of a saved plan holds the text; with !, that none does.
func cmdZipgrep(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 2, "zipgrep FILE TEXT")
	archive, _ := openZip(ts, args[0])
	if slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return strings.Contains(entryText(ts, entry), args[1]) }) == neg {
		ts.Fatalf("%s holds %q: %v", args[0], args[1], neg)
	}
}

// cmdZipedit copies a saved plan, with a text replaced once in one entry.
func cmdZipedit(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 5, "zipedit FILE COPY ENTRY OLD NEW")
	archive, _ := openZip(ts, args[0])
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, entry := range archive.File {
		text := entryText(ts, entry)
		if entry.Name == args[2] {
			text = strings.Replace(text, args[3], args[4], 1)
		}
		to, err := w.Create(entry.Name)
		ts.Check(err)
		_, err = io.WriteString(to, text)
		ts.Check(err)
	}
	ts.Check(w.Close())
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), out.Bytes(), 0o600))
}

// cmdZipflip copies a saved plan, with one bit of an entry's stored bytes flipped.
func cmdZipflip(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 3, "zipflip FILE COPY ENTRY")
	archive, data := openZip(ts, args[0])
	for _, entry := range archive.File {
		if offset, err := entry.DataOffset(); entry.Name == args[2] {
			ts.Check(err)
			data[offset+6] ^= 1
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}
