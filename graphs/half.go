package graphs

import (
	"sync"

	"github.com/x448/float16"
)

// For a GPU, a frozen network in FP16 keeps its states in float16 from one layer to the next. Beside its
// definition each value then has a half, made from its inputs' halves by ONNX Runtime's fused operators.
// It is widened only for an operator that has no half.

// withHalf gives a value that was just made its half.
func (v Value) withHalf(half Value) Value {
	v.node.half, v.node.onGPU = half, half.Float()
	return v
}

func (v Value) hasHalf() bool { return v.node.half.exists() }

// Halved converts to float16. On a GPU, a value that is computed in float16 is never widened for it.
func (v Value) Halved() Value {
	halved := v.Cast(Float16)
	halved.node.onGPU = v.node.half
	return halved
}

// half returns v in float16. A parameter is rounded once, as the graph is compiled.
func (v Value) half() Value {
	switch {
	case v.hasHalf():
		return v.node.half
	case v.node.op == opParameter:
		return v.derived(opResident, v.Name()+"."+string(FP16), Float16, v.Shape(), Target.halve)
	default:
		return v.Cast(Float16)
	}
}

// halve shares a tensor out among the threads, since the piece table alone is half of a multilingual model.
func (t Target) halve(source Tensor) Tensor {
	numbers := source.Floats()
	halves, share := make([]float16.Float16, len(numbers)), max(len(numbers)/max(t.Threads, 1), 1<<20)
	var halving sync.WaitGroup
	for start := 0; start < len(numbers); start += share {
		halving.Go(func() { halveInto(halves[start:], numbers[start:min(start+share, len(numbers))]) })
	}
	halving.Wait()
	return NewTensor(halves, source.Dims...)
}

// halfLinear multiplies in float16. By its definition it adds the bias in float32.
func (v Value) halfLinear(l Dense) Value {
	y := composite(opHalfLinear, v.Cast(Float16).MatMulT(l.Weight.half()).Float().Add(l.Bias), v, l.Weight, l.Bias)
	return y.withHalf(v.half().MatMulT(l.Weight.half()).Add(l.Bias.half()))
}

const opHalfLinear = "HalfLinear"

// halfTerms returns the product and the bias of a halfLinear, for an operator that adds them itself.
func (v Value) halfTerms() (product, bias Value) {
	return v.node.half.node.inputs[0], v.node.half.node.inputs[1]
}

func (v Value) withHalfGelu(x Value) Value {
	if x.node.op != opHalfLinear {
		return v
	}
	product, bias := x.halfTerms()
	return v.withHalf(runtimeOperator("BiasGelu", x.Shape(), product, bias))
}

// withHalfNorm is for the sum of some states and a dense layer's result.
func (v Value) withHalfNorm(sum, gain, bias Value, epsilon float64) Value {
	if sum.node.op != "Add" || sum.node.inputs[1].node.op != opHalfLinear {
		return v
	}
	product, ownBias := sum.node.inputs[1].halfTerms()
	norm := runtimeOperator("SkipLayerNormalization", v.Shape(), product, sum.node.inputs[0].half(), gain.half(), bias.half(), ownBias)
	return v.withHalf(norm.with("epsilon", float32(epsilon)))
}

// Packing describes a batch's windows to CUDA's attention, which reads them end to end. Both are int32.
type Packing struct {
	// Slots is [windows, longest]: each piece's place in that table, and then the places of its padding.
	Slots Value
	// Starts has each window's first piece, and then the number of pieces.
	Starts Value
}

// halfAttention takes three results of halfLinear, and makes one product of them.
func (g Grid) halfAttention(query, key, value Value) Value {
	x, heads := query.node.inputs[0].half(), g.heads()
	var weights, biases []Value
	for _, projected := range []Value{query, key, value} {
		weights, biases = append(weights, projected.node.inputs[1]), append(biases, projected.node.inputs[2])
	}
	// The operator takes the product by heads, but the bias by layers.
	pieces, width := query.Shape()[0], Fixed(query.Shape().Last().Size()/heads)
	joined := x.MatMulT(interleaveOnce(heads, weights).half()).Reshape(pieces, Fixed(heads), Fixed(3), width)
	bias := interleaveOnce(1, biases).half()
	packed := runtimeOperator("PackedMultiHeadAttention", query.Shape(), joined, absent(), absent(), bias, g.packing.Slots, g.packing.Starts)

	biased := joined.Add(bias.Reshape(Fixed(3), Fixed(heads), width).Transpose(1, 0, 2)).Reshape(pieces, bias.Shape()[0])
	context := g.newAttention(g.spreadJoined(biased.Float()), nil, 0).context(query.Shape()).Cast(Float16)
	context.node.onCUDA = packed.with("num_heads", heads)
	return context
}
