package graphs

import (
	"fmt"
	"math/rand/v2"
	"unsafe"

	"github.com/x448/float16"
)

// Type is an element type, numbered as in ONNX.
type Type int

// The element types in use.
const (
	Float32 Type = 1
	Uint8   Type = 2
	Int8    Type = 3
	Int32   Type = 6
	Int64   Type = 7
	Bool    Type = 9
	Float16 Type = 10
)

// Element is a Go type that a tensor can hold.
type Element interface {
	float32 | uint8 | int8 | int32 | int64 | float16.Float16
}

// Tensor is an array in host memory, in row-major order. Copies of a Tensor share its elements.
type Tensor struct {
	Type  Type
	Dims  []int
	Bytes []byte
	// Stored, if set, stands in for Bytes. Such a tensor can be loaded, or be a frozen graph's parameter.
	Stored Storage
}

// NewTensor wraps elements without copying them.
func NewTensor[E Element](elements []E, dims ...int) Tensor {
	if len(elements) != count(dims) {
		panic(fmt.Sprintf("graphs: %d elements do not fill shape %v", len(elements), dims))
	}
	var element E
	size := len(elements) * int(unsafe.Sizeof(element))
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), size)
	return Tensor{Type: typeOf[E](), Dims: dims, Bytes: bytes}
}

// Vector wraps elements as a tensor with one axis.
func Vector[E Element](elements ...E) Tensor { return NewTensor(elements, len(elements)) }

// Zeros returns a new float32 tensor.
func Zeros(dims ...int) Tensor {
	zeros := NewTensor(make([]float32, count(dims)), dims...)
	PreferHugePages(zeros.Bytes)
	return zeros
}

// Normal returns a float32 tensor drawn from a normal distribution around zero.
func Normal(random *rand.Rand, deviation float64, dims ...int) Tensor {
	elements := make([]float32, count(dims))
	for i := range elements {
		elements[i] = float32(random.NormFloat64() * deviation)
	}
	return NewTensor(elements, dims...)
}

// Floats returns the elements of a float32 tensor, without copying them.
func (t Tensor) Floats() []float32 {
	if t.Type != Float32 {
		panic(fmt.Sprintf("graphs: tensor has element type %d, not float32", t.Type))
	}
	if t.Stored != nil {
		panic("graphs: a stored tensor must be loaded first")
	}
	return View[float32](t.Bytes)
}

// View reads aligned bytes as elements, without copying them.
func View[E Element](bytes []byte) []E {
	var element E
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(element)))
}

// Convert returns integers, such as the lengths of a shape, in another type.
func Convert[To, From ~int | ~int32 | ~int64 | ~uint64](numbers []From) []To {
	converted := make([]To, len(numbers))
	for i, number := range numbers {
		converted[i] = To(number)
	}
	return converted
}

// Clone returns a float32 tensor with its own copy of the elements.
func (t Tensor) Clone() Tensor {
	clone := Zeros(t.Dims...)
	copy(clone.Floats(), t.Floats())
	return clone
}

// Halve returns numbers rounded to float16.
func Halve(numbers []float32) []float16.Float16 {
	halves := make([]float16.Float16, len(numbers))
	halveInto(halves, numbers)
	return halves
}

func halveInto(halves []float16.Float16, numbers []float32) {
	for i, number := range numbers {
		halves[i] = float16.Fromfloat32(number)
	}
}

// Tensors holds tensors by name: a model's weights, or the inputs or outputs of a run.
type Tensors map[string]Tensor

// Parameter returns the named tensor as a trainable value.
func (t Tensors) Parameter(name string) Value {
	tensor, ok := t[name]
	if !ok {
		panic("graphs: no weight named " + name)
	}
	return Parameter(name, tensor)
}

func typeOf[E Element]() Type {
	var element E
	switch any(element).(type) {
	case float32:
		return Float32
	case uint8:
		return Uint8
	case int8:
		return Int8
	case int32:
		return Int32
	case int64:
		return Int64
	default:
		return Float16
	}
}

// Count is the number of elements.
func (t Tensor) Count() int { return count(t.Dims) }

func count(dims []int) int {
	product := 1
	for _, size := range dims {
		product *= size
	}
	return product
}
