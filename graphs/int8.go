package graphs

import (
	"math"
	"math/bits"
	"sync"
)

// int8Product is v · weightᵀ in ONNX Runtime's own operators.
func (v Value) int8Product(weight Value) Value {
	const zero = 128 // activations are unsigned, which every CPU multiplies fast
	out, in := weight.Shape()[0], weight.Shape()[1]
	rotation := newRotation(in.size)
	rotated := v.Reshape(Free("merged"), Fixed(rotation.size)).MatMul(Constant(rotation.matrix())).Reshape(v.Shape()...)

	peaks := operator("ReduceMax", v.Shape().withLast(one), rotated.unary("Abs"), integers(-1))
	scales := peaks.AtLeast(1e-30).Scale(1.0 / 127)
	rows := operator("QuantizeLinear", v.Shape(), rotated.Div(scales), scalar[float32](1), scalar[uint8](zero)).typed(Uint8)

	var once sync.Once // one rounding gives both
	var rounded [2]Tensor
	part := func(which int) derivation {
		return func(t Target, source Tensor) Tensor {
			once.Do(func() { rounded[0], rounded[1] = rotation.round(source, float32(int(127)>>bit(t.Saturates))) })
			return rounded[which]
		}
	}
	columns := weight.derived(opConstant, "", Int8, Shape{in, out}, part(0))
	columnScales := weight.derived(opConstant, "", Float32, Shape{out}, part(1))
	y := runtimeOperator("MatMulIntegerToFloat", v.Shape().withLast(out), rows, columns, scalar[float32](1), columnScales, scalar[uint8](zero))
	y.node.plain = operator("MatMulInteger", y.Shape(), rows, columns, scalar[uint8](zero)).typed(Int32).Float().Mul(columnScales)
	return y.typed(Float32).Mul(scales)
}

// rotation is an orthogonal Hadamard matrix that is applied to each block of both factors.
// It spreads a very large feature over its block, which would else set the scale of its whole row.
type rotation struct{ size int }

// newRotation keeps the blocks small, since rotating activations is itself a float32 product.
func newRotation(width int) rotation { return rotation{min(32, 1<<bits.TrailingZeros(uint(width)))} }

func (r rotation) matrix() Tensor {
	matrix := Zeros(r.size, r.size)
	for i := range r.size {
		matrix.Floats()[i*r.size+i] = 1
	}
	r.apply(matrix.Floats())
	return matrix
}

func (r rotation) apply(numbers []float32) {
	for step := 1; step < r.size; step *= 2 {
		for start := 0; start < len(numbers); start += 2 * step {
			for i := start; i < start+step; i++ {
				a, b := numbers[i]*(1/math.Sqrt2), numbers[i+step]*(1/math.Sqrt2)
				numbers[i], numbers[i+step] = a+b, a-b
			}
		}
	}
}

// round returns the rotated weight, transposed and in int8, and the scale of each of its columns.
func (r rotation) round(weight Tensor, largest float32) (columns, scales Tensor) {
	out, in := weight.Dims[0], weight.Dims[1]
	rounded, row := make([]int8, in*out), make([]float32, in)
	scales = Zeros(out)
	for j := range out {
		copy(row, weight.Floats()[j*in:])
		r.apply(row)
		scales.Floats()[j] = roundRow(row, largest, rounded[j:], out)
	}
	return NewTensor(rounded, in, out), scales
}

// roundRow writes a row in int8 to every stride-th place of rounded, and returns its scale.
func roundRow(row []float32, largest float32, rounded []int8, stride int) float32 {
	var peak float32 = 1e-30
	for _, number := range row {
		peak = max(peak, number, -number)
	}
	for k, number := range row {
		rounded[k*stride] = int8(math.RoundToEven(float64(number * (largest / peak))))
	}
	return peak / largest
}
