package testscripts

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

func init() { commands["listening"] = cmdListening }

// listening HOST:PORT waits until a server that the script has started accepts connections.
func cmdListening(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 1, "listening HOST:PORT")
	ts.Check(testbed.Eventually(testbed.Listening(args[0])))
}
