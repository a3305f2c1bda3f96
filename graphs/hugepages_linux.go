package graphs

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// PreferHugePages asks for them for large memory that is yet to be touched. Faults on small pages can take longer than a training step.
func PreferHugePages(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= hugePage {
		page := uintptr(unix.Getpagesize())
		toNextPage := -uintptr(unsafe.Pointer(&memory[0])) % page
		_ = unix.Madvise(memory[toNextPage:], unix.MADV_HUGEPAGE) // it is only advice
	}
}
