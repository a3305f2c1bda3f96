package checkpoint

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs"
)

// ReadTensors reads a whole safetensors file as float32.
func ReadTensors(path string) (graphs.Tensors, error) {
	if err := verifyTensors(path); err != nil {
		return nil, err
	}
	tensors := graphs.Tensors{}
	err := visitFile(path, func(name string, view safetensors.View) (err error) {
		tensors[name], err = toFloat32(view)
		return err
	})
	return tensors, err
}

// WriteTensors writes float32 tensors as a safetensors file with a checksum, atomically.
func WriteTensors(path string, tensors graphs.Tensors) error {
	views := map[string]safetensors.TensorView{}
	for name, tensor := range tensors {
		view, err := viewOf(tensor)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		views[name] = view
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	// transformers asks for the format.
	if err := safetensors.SerializeToWriter(views, map[string]string{"format": "pt", checksumKey: blankChecksum}, file); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	if err := seal(file.File); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return file.CloseAtomicallyReplace()
}

// viewOf shows a float32 tensor as a stored one.
func viewOf(tensor graphs.Tensor) (safetensors.TensorView, error) {
	return safetensors.NewTensorView(safetensors.F32, graphs.Convert[uint64](tensor.Dims), tensor.Bytes)
}

func toFloat32(view safetensors.View) (graphs.Tensor, error) {
	if err := checkType(view); err != nil {
		return graphs.Tensor{}, err
	}
	return held(view.DType(), view.Data()).tensor(dimsOf(view)).Load()
}

func checkType(view safetensors.View) error {
	if kind := view.DType(); kind != safetensors.F32 && kind != safetensors.F16 && kind != safetensors.BF16 {
		return fmt.Errorf("its type is %v, not float32, float16 or bfloat16; use a copy of the model that is not quantized", kind)
	}
	return nil
}

func dimsOf(view safetensors.View) []int { return graphs.Convert[int](view.Shape()) }
