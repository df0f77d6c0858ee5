package local

import "syscall"

// dieWithParent covers the moment between a command's start and the guard's hearing of it.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
