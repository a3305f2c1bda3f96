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
	return ort.NewCustomDataTensor(graphs.Convert[int64](tensor.Dims), tensor.Bytes, ort.TensorElementDataType(tensor.Type))
}

// unwrap takes over an output, which the binding has already copied into Go's memory.
func unwrap(value ort.Value) (graphs.Tensor, error) {
	tensor, ok := value.(*ort.Tensor[float32])
	if !ok {
		return graphs.Tensor{}, fmt.Errorf("%T is not a float32 tensor", value)
	}
	return graphs.NewTensor(tensor.GetData(), graphs.Convert[int](tensor.GetShape())...), nil
}

func destroyAll(values []ort.Value) {
	for _, value := range values {
		if value != nil {
			_ = value.Destroy() // releasing a tensor can't fail
		}
	}
}
