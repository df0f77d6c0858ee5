package testscripts

import (
	"archive/zip"
	"io"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["zipgrep"] = cmdZipgrep }

// cmdZipgrep checks that an entry of a saved plan holds the text; with !, that none does.
func cmdZipgrep(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 2, "zipgrep FILE TEXT")
	archive, err := zip.OpenReader(ts.MkAbs(args[0]))
	ts.Check(err)
	defer func() { ts.Check(archive.Close()) }()
	var all strings.Builder
	for _, entry := range archive.File {
		r, err := entry.Open()
		ts.Check(err)
		_, err = io.Copy(&all, r)
		ts.Check(err)
	}
	if strings.Contains(all.String(), args[1]) == neg {
		ts.Fatalf("%s holds %q: %v", args[0], args[1], neg)
	}
}
