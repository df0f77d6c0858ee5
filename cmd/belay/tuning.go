package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/belay-run/belay/schema"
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

// widen lets a run that has begun to write keep its cores busy. A thread that waits
// for the disk goes on counting against GOMAXPROCS until the runtime notices.
func widen(e schema.Event) {
	if e.Kind == schema.RunStarted && e.Steps > 100 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	}
}
