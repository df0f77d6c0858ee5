package testscripts

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

func init() {
	commands["mode"] = cmdMode
	commands["holds"] = cmdHolds
	commands["write"] = cmdWrite
	commands["replace"] = cmdReplace
	commands["capture"] = cmdCapture
	commands["await"] = cmdAwait
}

// usage fails the script unless ok.
func usage(ts *testscript.TestScript, ok bool, form string) {
	if !ok {
		ts.Fatalf("usage: %s", form)
	}
}

// expect fails the script unless got is want or, with neg, isn't.
func expect(ts *testscript.TestScript, neg bool, what, got, want string) {
	if neg && got == want {
		ts.Fatalf("%s is %q, and should not be", what, got)
	} else if !neg && got != want {
		ts.Fatalf("%s is %q, want %q", what, got, want)
	}
}

func cmdMode(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 2, "mode FILE 0644")
	var info syscall.Stat_t
	ts.Check(syscall.Lstat(ts.MkAbs(args[0]), &info))
	expect(ts, neg, "the mode of "+args[0], fmt.Sprintf("%04o", info.Mode&0o7777), args[1])
}

func cmdHolds(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) >= 1, "holds FILE [LINE...]")
	expect(ts, neg, args[0], strings.TrimSuffix(ts.ReadFile(args[0]), "\n"), strings.Join(args[1:], "\n"))
}

func cmdWrite(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) >= 1, "write FILE [LINE...]")
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(strings.Join(append(args[1:], ""), "\n")), 0o666))
}

func cmdReplace(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 3, "replace FILE OLD NEW")
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

func cmdCapture(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 2, "capture VARIABLE FILE")
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile(args[1])))
}

func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) == 1 || len(args) == 2, "await FILE [REGEXP]")
	pattern, err := regexp.Compile("(?m)" + strings.Join(args[1:], ""))
	ts.Check(err)
	lastAlive := time.Now()
	ts.Check(testbed.Eventually(func() error {
		text, err := os.ReadFile(ts.MkAbs(args[0]))
		if found := err == nil && pattern.Match(text); found != neg {
			return nil
		}
		err = errors.Join(fmt.Errorf("waited in vain; the file holds %q", text), err)
		if words, ended := lastWords(ts); !ended {
			lastAlive = time.Now()
		} else if time.Since(lastAlive) > 5*time.Second {
			ts.Fatalf("%v\n%s", err, words)
		}
		return err
	}))
}
