package main

import (
	"os"
	"runtime/debug"
)

// ballast counts as heap, but is never touched and so takes no memory.
var ballast []byte //nolint:unused // to be held is its use

// The collector runs once the heap has grown by 40% and another 32 MiB: seldom for
// a small bundle, and sooner than by default for a large one.
func init() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 80<<20)
		debug.SetGCPercent(40)
	}
}
