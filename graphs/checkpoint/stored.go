package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"github.com/polyview/polyview/graphs"
)

// weightsReader reads a file after its mapping has gone. Pages that are read so never count as
// the process's memory. The file is opened on first need, and closed when no weight refers to it.
type weightsReader struct {
	path string
	seen os.FileInfo // before the file was listed
	open func() (*os.File, error)
}

func newWeightsReader(path string) (*weightsReader, error) {
	seen, err := os.Stat(path)
	return &weightsReader{path, seen, sync.OnceValues(func() (*os.File, error) { return os.Open(path) })}, err
}

// check follows a read. It lets the file be renamed or deleted, but not overwritten.
func (r *weightsReader) check(file *os.File) error {
	now, err := file.Stat()
	if err == nil && (!os.SameFile(now, r.seen) || now.Size() != r.seen.Size() || !now.ModTime().Equal(r.seen.ModTime())) {
		return fmt.Errorf("%s changed while its model was in use; start again", r.path)
	}
	return err
}

// mappedView is a view whose elements may lie in the mapping of a file.
type mappedView struct {
	safetensors.View
	mapping []byte
	reader  *weightsReader
}

// storedWeight is a [graphs.Storage].
type storedWeight struct {
	kind    safetensors.DType
	content *io.SectionReader
	check   func() error
}

// held returns a weight that reads the given memory.
func held(kind safetensors.DType, data []byte) storedWeight {
	return storedWeight{kind, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func() error { return nil }}
}

// store returns a weight that outlasts the view.
func store(view safetensors.View) (storedWeight, error) {
	data := view.Data()
	weight := held(view.DType(), data)
	mapped, isMapped := view.(mappedView)
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(data))) - uintptr(unsafe.Pointer(unsafe.SliceData(mapped.mapping)))
	if !isMapped || offset >= uintptr(len(mapped.mapping)) {
		return weight, nil // the view has computed its elements
	}
	reader := mapped.reader
	file, err := reader.open()
	weight.content = io.NewSectionReader(file, int64(offset), int64(len(data)))
	weight.check = func() error { return reader.check(file) }
	return weight, err
}

// tensor reads nothing yet.
func (w storedWeight) tensor(dims []int) graphs.Tensor {
	return graphs.Tensor{Type: graphs.Float32, Dims: dims, Stored: w}
}

func (w storedWeight) Read(into []float32, starts ...int) (err error) {
	for i := 0; err == nil && len(into) > 0 && i < len(starts); i++ {
		length := len(into) / len(starts)
		err = w.read(into[i*length:][:length], starts[i])
	}
	if changed := w.check(); changed != nil {
		return changed
	}
	return err
}

// read widens 16-bit elements in place, from the second half of into's memory.
func (w storedWeight) read(into []float32, start int) error {
	size, memory := int(w.kind.Size()), graphs.Vector(into...).Bytes
	stored := memory[len(memory)-size*len(into):]
	if _, err := w.content.ReadAt(stored, int64(start*size)); err != nil {
		return err
	}
	switch w.kind {
	case safetensors.F16:
		for i := range into {
			into[i] = float16.Frombits(binary.LittleEndian.Uint16(stored[2*i:])).Float32()
		}
	case safetensors.BF16:
		for i := range into {
			into[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(stored[2*i:])) << 16)
		}
	default:
	}
	return nil
}

// digest describes the elements as they are stored.
func (w storedWeight) digest() (string, error) {
	hash := sha256.New()
	if _, err := io.Copy(hash, io.NewSectionReader(w.content, 0, w.content.Size())); err != nil {
		return "", err
	}
	return fmt.Sprintf("%v %x", w.kind, hash.Sum(nil)), w.check()
}
