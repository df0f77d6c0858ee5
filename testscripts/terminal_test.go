package testscripts

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"strings"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

func init() {
	commands["terminal"] = cmdTerminal
	commands["atexit"] = cmdAtexit
}

// cmdTerminal runs a program at an 80-column terminal, where the answers are typed
// one a line. All that the terminal showed becomes stdout.
func cmdTerminal(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) >= 3, "terminal STATUS ANSWER,ANSWER… PROGRAM [ARG...]")
	ctx, cancel := context.WithTimeout(context.Background(), testbed.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/env", args[2:]...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), scriptEnviron(ts)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	ts.Check(err)
	_, err = terminal.WriteString(strings.ReplaceAll(args[1], ",", "\n") + "\n")
	ts.Check(err)

	shown, _ := io.ReadAll(terminal) // it ends in an error once the other side is closed
	_, _ = ts.Stdout().Write(bytes.ReplaceAll(shown, []byte("\r\n"), []byte("\n")))
	_ = cmd.Wait() // the status is checked below
	ts.Check(terminal.Close())
	expect(ts, neg, "the exit status", statusOf(cmd.ProcessState), args[0])
}

// cmdAtexit runs a program in the current folder when the script ends, however it does.
func cmdAtexit(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) >= 1, "atexit PROGRAM [ARG...]")
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = ts.MkAbs(".")
	ts.Defer(func() { _ = cmd.Run() }) // the script's verdict is in already
}
