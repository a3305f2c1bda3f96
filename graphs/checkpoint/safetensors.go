package checkpoint

import (
	"fmt"
	"os"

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
	return WriteWith(path, func(file *os.File) error {
		// transformers asks for the format.
		err := safetensors.SerializeToWriter(views, map[string]string{"format": "pt", checksumKey: blankChecksum}, file)
		if err == nil {
			err = seal(file)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
		return nil
	})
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
