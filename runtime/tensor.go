package runtime

import (
	"fmt"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

// wrapAll lets the runtime use the named tensors where they lie.
func wrapAll(tensors graphs.Tensors, names []string) ([]ort.Value, error) {
	values := make([]ort.Value, 0, len(names))
	for _, name := range names {
		value, err := wrap(tensors[name])
		if err != nil {
			destroyAll(values)
			return nil, fmt.Errorf("tensor %s is missing or empty: %w", name, err)
		}
		values = append(values, value)
	}
	return values, nil
}

func wrap(tensor graphs.Tensor) (ort.Value, error) {
	return ort.NewCustomDataTensor(shapeOf(tensor.Dims), tensor.Bytes, ort.TensorElementDataType(tensor.Type))
}

func shapeOf(dims []int) ort.Shape {
	shape := make(ort.Shape, len(dims))
	for axis, size := range dims {
		shape[axis] = int64(size)
	}
	return shape
}

// unwrap takes over an output, which the binding has already copied into Go's memory.
func unwrap(value ort.Value) (graphs.Tensor, error) {
	tensor, ok := value.(*ort.Tensor[float32])
	if !ok {
		return graphs.Tensor{}, fmt.Errorf("%T is not a float32 tensor", value)
	}
	var dims []int
	for _, size := range tensor.GetShape() {
		dims = append(dims, int(size))
	}
	return graphs.NewTensor(tensor.GetData(), dims...), nil
}

func destroyAll(values []ort.Value) {
	for _, value := range values {
		if value != nil {
			_ = value.Destroy() // releasing a tensor can't fail
		}
	}
}
