package runtime

import (
	"runtime/debug"
	"sync"
	"time"
)

// startUp is about how long a vocabulary takes to read. At the early pace, its small heap would be scanned thirty times.
const startUp = 500 * time.Millisecond

var collector struct {
	sync.Mutex
	early bool
	usual *int // the percentage that the early one has replaced
}

// CollectEarly keeps the whole program's garbage to a tenth of its heap, from half a second on and until a GPU is selected.
// On the CPU the heap is mostly weights, which cost nothing to scan, and by default garbage could grow as large as they are.
func CollectEarly() {
	collector.Lock()
	defer collector.Unlock()
	collector.early = true
	time.AfterFunc(startUp, func() {
		collector.Lock()
		defer collector.Unlock()
		if collector.early && collector.usual == nil {
			collector.usual = new(debug.SetGCPercent(10))
		}
	})
}

// collectAsUsual is for a GPU. It holds the weights, and would wait while the host scans its small heap over and over.
func collectAsUsual() {
	collector.Lock()
	defer collector.Unlock()
	if collector.usual != nil {
		debug.SetGCPercent(*collector.usual)
	}
	collector.early, collector.usual = false, nil
}
