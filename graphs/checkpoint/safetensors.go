package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/edsrzf/mmap-go"
	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"github.com/polyview/polyview/graphs"
)

// ReadTensors reads a whole safetensors file as float32.
func ReadTensors(path string) (graphs.Tensors, error) {
	tensors := graphs.Tensors{}
	err := visitFile(path, func(name string, view safetensors.TensorView) (err error) {
		tensors[name], err = toFloat32(view)
		return err
	})
	return tensors, err
}

// WriteTensors writes float32 tensors as a safetensors file, atomically.
func WriteTensors(path string, tensors graphs.Tensors) error {
	views := map[string]safetensors.TensorView{}
	for name, tensor := range tensors {
		shape := make([]uint64, len(tensor.Dims))
		for axis, size := range tensor.Dims {
			shape[axis] = uint64(size)
		}
		view, err := safetensors.NewTensorView(safetensors.F32, shape, tensor.Bytes)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		views[name] = view
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	// transformers asks for this metadata.
	if err := safetensors.SerializeToWriter(views, map[string]string{"format": "pt"}, file); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}

// visitFile calls use on each tensor. A view is valid only during its call.
func visitFile(path string, use func(string, safetensors.TensorView) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return damaged(path, err)
	}
	defer func() { err = errors.Join(err, mapped.Unmap()) }()

	stored, err := safetensors.Deserialize(mapped)
	if err != nil {
		return damaged(path, err)
	}
	for _, named := range stored.Tensors() {
		if err := use(named.Name, named.TensorView); err != nil {
			return fmt.Errorf("%s: %s: %w", path, named.Name, err)
		}
	}
	return nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is not a whole safetensors file; copy or download it again: %w", path, cause)
}

func toFloat32(view safetensors.TensorView) (graphs.Tensor, error) {
	tensor, stored := graphs.Zeros(dimsOf(view)...), view.Data()
	elements := tensor.Floats()
	switch view.DType() {
	case safetensors.F32:
		copy(tensor.Bytes, stored)
	case safetensors.F16:
		for i := range elements {
			elements[i] = float16.Frombits(binary.LittleEndian.Uint16(stored[2*i:])).Float32()
		}
	case safetensors.BF16:
		for i := range elements {
			elements[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(stored[2*i:])) << 16)
		}
	default:
		return graphs.Tensor{}, fmt.Errorf("its type is %v, not float32, float16 or bfloat16", view.DType())
	}
	return tensor, nil
}

func dimsOf(view safetensors.TensorView) []int {
	dims := make([]int, len(view.Shape()))
	for axis, size := range view.Shape() {
		dims[axis] = int(size)
	}
	return dims
}
