package checkpoint

import (
	"cmp"
	"fmt"
	"io"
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

// WriteTensors writes float32 tensors as a safetensors file with a checksum, atomically. They may be stored in other files.
func WriteTensors(path string, tensors graphs.Tensors) error {
	return WriteWith(path, func(file *os.File) error {
		var copying error
		views := map[string]outgoing{}
		for name, tensor := range tensors {
			if _, err := viewOf(tensor); err != nil && tensor.Stored == nil { // its bytes must fit its shape
				return fmt.Errorf("%s: %w", name, err)
			}
			views[name] = outgoing{tensor, file, &copying}
		}
		// transformers asks for the format.
		err := safetensors.SerializeToWriter(views, map[string]string{"format": "pt", checksumKey: blankChecksum}, file)
		if err = cmp.Or(copying, err); err == nil {
			err = seal(file)
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
		return nil
	})
}

// outgoing is a tensor as the library writes it. That takes each one's bytes whole, and a frozen piece table
// may have a gigabyte. So a stored tensor copies itself to the file when its turn comes, and hands over nothing.
type outgoing struct {
	graphs.Tensor
	file io.Writer
	err  *error
}

func (o outgoing) DType() safetensors.DType { return safetensors.F32 }
func (o outgoing) Shape() []uint64          { return graphs.Convert[uint64](o.Dims) }
func (o outgoing) DataLen() uint64          { return safetensors.F32.Size() * uint64(o.Count()) }

func (o outgoing) Data() []byte {
	if o.Stored == nil {
		return o.Bytes
	}
	buffer := make([]float32, min(o.Count(), 1<<18))
	for start := 0; start < o.Count() && *o.err == nil; start += len(buffer) {
		stretch := buffer[:min(len(buffer), o.Count()-start)]
		if *o.err = o.Stored.Read(stretch, start); *o.err == nil {
			_, *o.err = o.file.Write(graphs.Vector(stretch...).Bytes)
		}
	}
	return nil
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
