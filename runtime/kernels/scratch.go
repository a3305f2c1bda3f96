package kernels

import (
	"sync"

	"github.com/polyview/polyview/graphs"
)

// scratch is working memory that lasts for one task.
type scratch struct {
	memory []float32
	used   int
}

var scratches = sync.Pool{New: func() any { return &scratch{} }}

// floats returns memory that starts on a cache line, and holds what was left there.
func (s *scratch) floats(count int) []float32 {
	const line, smallest = 16, 1 << 14 // Go puts a slice of that size on a page of its own
	if s.used+count > len(s.memory) {
		s.memory, s.used = make([]float32, max(smallest, 2*(s.used+count))), 0
	}
	s.used += roundUp(count, line)
	return s.memory[s.used-roundUp(count, line):][:count]
}

// spare is working memory that operators have given back, and that is likely to be in a cache still.
// It can't be one of their outputs: ONNX Runtime frees those that nothing reads only when the whole run ends.
var spare = make(chan []byte, 16)

// borrow returns memory for a whole operator. It starts on a cache line, and holds what was left there.
func borrow(size int) (memory []byte) {
	select {
	case memory = <-spare:
	default:
	}
	if cap(memory) < size {
		const smallest = 1 << 16
		memory = graphs.Zeros(max(smallest, size/2)).Bytes // twice the size
	}
	return memory[:size]
}

func giveBack(memory []byte) {
	select {
	case spare <- memory:
	default:
	}
}
