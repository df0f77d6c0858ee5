package wasmhost

import (
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// mappedMemory is a guest's memory, reserved whole and paid for page by page. On
// Go's heap it would be copied each time it grows, and drive the host's collector.
type mappedMemory struct {
	limit uint64
	pages []byte
}

var allocator = experimental.MemoryAllocatorFunc(func(_, limit uint64) experimental.LinearMemory {
	return &mappedMemory{limit: limit}
})

func (m *mappedMemory) Reallocate(size uint64) []byte {
	if m.pages == nil {
		pages, err := unix.Mmap(-1, 0, int(max(m.limit, pageSize)), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return nil
		}
		m.pages = pages
	}
	if size > 0 && unix.Mprotect(m.pages[:size], unix.PROT_READ|unix.PROT_WRITE) != nil {
		return nil
	}
	return m.pages[:size:size]
}

func (m *mappedMemory) Free() {
	if m.pages != nil {
		_ = unix.Munmap(m.pages) // it fails only on a slice that Mmap didn't return
		m.pages = nil
	}
}
