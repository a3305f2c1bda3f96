package graphs

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Allocate returns zeros. If they are many it asks for huge pages, which spares a model
// a hundred thousand page faults, and each pass over its weights as many misses of the TLB.
func Allocate(size int) []byte {
	const many = 256 << 10 // Go starts such a slice on a page of its own
	memory := make([]byte, size)
	if size >= many && uintptr(unsafe.Pointer(&memory[0]))%uintptr(os.Getpagesize()) == 0 {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it is only advice
	}
	return memory
}
