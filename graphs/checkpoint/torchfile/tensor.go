package torchfile

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/nlpodyssey/safetensors"
)

const mostAxes = 16

// storage is a flat array, which several tensors may view.
type storage struct {
	kind     safetensors.DType
	elements []byte
}

// Tensor is a view of a storage. It is a [safetensors.View].
type Tensor struct {
	storage        *storage
	offset         uint64 // in elements, as are the strides
	shape, strides []uint64
}

// DType returns the type of the elements.
func (t *Tensor) DType() safetensors.DType { return t.storage.kind }

// Shape returns the length of each axis.
func (t *Tensor) Shape() []uint64 { return t.shape }

// DataLen returns the length of Data.
func (t *Tensor) DataLen() uint64 {
	size := t.storage.kind.Size()
	for _, length := range t.shape {
		size *= length
	}
	return size
}

// Data returns the elements in row-major order. It copies them only if they are not stored so.
func (t *Tensor) Data() []byte {
	if t.DataLen() == 0 {
		return nil
	}
	// The last axes often form one unbroken run.
	outer, run, size := len(t.shape), uint64(1), t.storage.kind.Size()
	for ; outer > 0 && (t.strides[outer-1] == run || t.shape[outer-1] == 1); outer-- {
		run *= t.shape[outer-1]
	}
	runAt := func(start uint64) []byte { return t.storage.elements[start*size:][:run*size] }
	if outer == 0 {
		return runAt(t.offset)
	}
	data := make([]byte, 0, t.DataLen())
	var gather func(axis int, start uint64)
	gather = func(axis int, start uint64) {
		if axis == outer {
			data = append(data, runAt(start)...)
			return
		}
		for i := range t.shape[axis] {
			gather(axis+1, start+i*t.strides[axis])
		}
	}
	gather(0, t.offset)
	return data
}

// check makes sure that the tensor lies within its storage, and has no more bytes than room.
func (t *Tensor) check(room uint64) error {
	if len(t.shape) != len(t.strides) || len(t.shape) > mostAxes {
		return errors.New("its shape and strides don't fit")
	}
	if slices.Contains(t.shape, 0) {
		return nil
	}
	size, last := t.storage.kind.Size(), t.offset
	stored := uint64(len(t.storage.elements)) / size
	inside := last < stored
	for axis, length := range t.shape {
		overflow, reach := bits.Mul64(length-1, t.strides[axis])
		inside = inside && overflow == 0 && reach < stored-last
		last += reach
		overflow, size = bits.Mul64(size, length)
		if overflow != 0 {
			size = room + 1
		}
	}
	if !inside || size > room {
		return errors.New("it claims more elements than the file holds")
	}
	return nil
}
