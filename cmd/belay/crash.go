package main

import (
	"runtime/debug"
	"syscall"
)

// abortOnCrash makes a panic, a lack of memory or SIGQUIT end the process with SIGABRT. Go
// would exit with 2, which tells a pipeline that a plan was made and has changes.
func abortOnCrash() {
	var core syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_CORE, &core) == nil {
		core.Cur = 0 // a core file would hold secrets
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &core)
	}
	debug.SetTraceback("crash")
}
