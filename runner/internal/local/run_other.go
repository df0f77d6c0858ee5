//go:build !linux

package local

import "syscall"

// dieWithParent leaves it to the guard: only Linux has a signal for a parent's death.
func dieWithParent(*syscall.SysProcAttr) {}
