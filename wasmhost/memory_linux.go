package wasmhost

import "golang.org/x/sys/unix"

// preferHugePages saves a guest most of its page faults, where the system allows it.
func preferHugePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }
