package kernels

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// tensor is an input or output. As a matrix, its width is the last axis.
type tensor struct {
	data        unsafe.Pointer
	dims        []int
	rows, width int
}

func newTensor(data unsafe.Pointer, dims ...int) tensor {
	t := tensor{data: data, dims: dims, rows: 1, width: 1}
	for _, size := range dims {
		t.rows, t.width = t.rows*t.width, size
	}
	return t
}

func tensorOf[E any](elements []E, dims ...int) tensor {
	return newTensor(unsafe.Pointer(unsafe.SliceData(elements)), dims...)
}

func (t tensor) size() int         { return t.rows * t.width }
func (t tensor) floats() []float32 { return unsafe.Slice((*float32)(t.data), t.size()) }
func (t tensor) integers() []int64 { return unsafe.Slice((*int64)(t.data), t.size()) }
func (t tensor) bytes() []byte     { return unsafe.Slice((*byte)(t.data), t.size()) }
func (t tensor) scalar() float32   { return t.floats()[0] }

// row calls no other method, since each would copy the tensor.
func (t tensor) row(i int) []float32 {
	return unsafe.Slice((*float32)(t.data), t.rows*t.width)[i*t.width:][:t.width]
}

// host gives an operator memory and threads.
type host interface {
	allocate(output int, dims []int) tensor
	// employ runs work for each worker, some or all of them at once.
	employ(workers int, work func(worker int))
}

// call is one run of an operator. Shapes were checked when the graph was built.
type call struct {
	*loops.Set
	host    host
	in      []tensor
	outputs int
}

// output allocates the next output.
func (c *call) output(dims ...int) tensor {
	c.outputs++
	return c.host.allocate(c.outputs-1, dims)
}

// parallel runs the tasks from zero up to count. Each worker starts on a stretch of its own, so
// that neighbouring tasks share a cache, and then helps with the others.
func (c *call) parallel(count int, task func(index int, s *scratch)) {
	workers := min(count, runtime.GOMAXPROCS(0)) // no more threads than that can be in Go at once
	taken := make([]struct {
		atomic.Int64
		_ cpu.CacheLinePad
	}, workers)
	c.host.employ(workers, func(worker int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for turn := range workers {
			owner := (worker + turn) % workers
			first, end := count*owner/workers, count*(owner+1)/workers
			for {
				index := first + int(taken[owner].Add(1)) - 1
				if index >= end {
					break
				}
				s.used = 0
				task(index, s)
			}
		}
	})
}

// stretches runs a task for each stretch of the given length, from zero up to total.
func (c *call) stretches(total, length int, task func(first, end int)) {
	c.parallel(parts(total, length), func(index int, _ *scratch) {
		task(index*length, min((index+1)*length, total))
	})
}

func parts(total, size int) int   { return (total + size - 1) / size }
func roundUp(total, size int) int { return parts(total, size) * size }
