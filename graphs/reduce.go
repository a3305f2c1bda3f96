package graphs

import (
	"cmp"
	"slices"
)

// Sum adds up all elements, giving shape [1].
func (v Value) Sum() Value { return v.sumTo(Shape{one}) }

// SumLast sums along the last axis, which keeps length 1.
func (v Value) SumLast() Value { return v.sumTo(v.Shape().withLast(one)) }

// IsLargest returns 1 at the largest element along the last axis, shared out among equals, and 0 elsewhere.
// It has no gradient rule.
func (v Value) IsLargest() Value {
	largest := v.Differs(operator("ReduceMax", v.Shape().withLast(one), v, integers(-1))).Complement()
	return largest.Div(largest.SumLast())
}

// ArgMax returns the position of the largest element along the last axis, which is dropped.
func (v Value) ArgMax() Value {
	return operator("ArgMax", v.Shape()[:len(v.Shape())-1], v).with("axis", -1).with("keepdims", 0).typed(Int64)
}

// Softmax normalizes along the last axis.
func (v Value) Softmax() Value { return v.unary("Softmax") }

// LogSoftmax returns the logarithm of Softmax, computed stably.
func (v Value) LogSoftmax() Value { return v.unary("LogSoftmax") }

// LayerNorm standardizes along the last axis, then applies gain and bias.
func (v Value) LayerNorm(gain, bias Value, epsilon float64) Value {
	width := Shape{v.Shape().Last()}
	require(slices.Equal(gain.Shape(), width) && slices.Equal(bias.Shape(), width), "LayerNorm", v.Shape(), gain.Shape(), bias.Shape())
	normalized := operator("LayerNormalization", v.Shape(), v, gain, bias).with("epsilon", float32(epsilon))
	fused := v.normKernel("AddLayerNorm", gain, scalar(float32(epsilon)), bias)
	if fused.node != nil && !v.node.onGPU.exists() {
		// A GPU adds and normalizes in one launch. The last output is the sum, which the gradient needs.
		both := runtimeOperator("SkipLayerNormalization", v.Shape(), v.node.inputs[0], v.node.inputs[1], gain, bias).with("epsilon", float32(epsilon))
		both.node.shapes = append(both.node.shapes, nil, nil, v.Shape())
		normalized.node.onGPU, v.node.onGPU = both, Value{both.node, 3}
	}
	return fused.replaces(normalized.withHalfNorm(v, gain, bias, epsilon))[0]
}

// standardized is LayerNorm without a gain or bias. The operator's other outputs are the mean and 1/deviation.
func (v Value) standardized(epsilon float32) (standard, inverseDeviation Value) {
	ones := Constant(Vector(slices.Repeat([]float32{1}, v.Shape().Last().Size())...))
	standard = operator("LayerNormalization", v.Shape(), v, ones).with("epsilon", epsilon)
	statistic := v.Shape().withLast(one)
	standard.node.shapes = append(standard.node.shapes, statistic, statistic)
	return standard, Value{standard.node, 2}
}

// normKernel takes v's two addends, since a transformer normalizes sums. Any other v has no kernel.
func (v Value) normKernel(op string, inputs ...Value) kernelCall {
	isWhole := func(addend Value) bool { return slices.Equal(addend.Shape(), v.Shape()) }
	if v.node.op != "Add" || !isWhole(v.node.inputs[0]) || !isWhole(v.node.inputs[1]) {
		return kernelCall{}
	}
	return kernel(op, slices.Concat(v.node.inputs, inputs)...)
}

// sumOfSquares gives shape [1] or none.
func (v Value) sumOfSquares() Value {
	return operator("ReduceSumSquare", nil, cmp.Or(v.node.norms, v)).with("keepdims", 0)
}

// meanOfProducts is the mean of v · weights along the last axis, which keeps length 1. The runtime makes one product of it.
func (v Value) meanOfProducts(weights Value) Value {
	width := v.Shape().Last()
	return operator("MatMul", v.Shape().withLast(one), v, weights.Reshape(width, one)).Scale(1 / float64(width.Size()))
}

// sumTo sums over the axes along which shape would be broadcast to v's.
func (v Value) sumTo(shape Shape) Value {
	kept := shape.padded(len(v.Shape()))
	var summed []int
	for axis, dim := range v.Shape() {
		if kept[axis] != dim {
			require(kept[axis] == one, "ReduceSum", v.Shape(), shape)
			summed = append(summed, axis)
		}
	}
	if len(summed) > 0 {
		v = operator("ReduceSum", kept, v, integers(summed...))
	}
	return v.Reshape(shape...)
}

func axes(rank int) []int {
	all := make([]int, rank)
	for axis := range all {
		all[axis] = axis
	}
	return all
}
