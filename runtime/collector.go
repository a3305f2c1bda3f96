package runtime

import (
	"runtime/debug"
	"sync/atomic"
)

// usualPace is the collector's percentage before CollectEarly.
var usualPace atomic.Pointer[int]

// CollectEarly keeps the whole program's garbage to a tenth of its heap, until a GPU is selected. On the CPU the heap
// is mostly weights, which cost nothing to scan, and by default garbage could grow as large as they are.
func CollectEarly() {
	ballast = make([]byte, 256<<20)
	usualPace.CompareAndSwap(nil, new(debug.SetGCPercent(10)))
}

// ballast is never touched, and so takes no memory. Without it a small heap is collected over and over while a vocabulary is read.
var ballast []byte //nolint:unused // Only its size counts.

// collectAsUsual is for a GPU. It holds the weights, and would wait while the host scans its small heap over and over.
func collectAsUsual() {
	if pace := usualPace.Swap(nil); pace != nil {
		debug.SetGCPercent(*pace)
	}
}
