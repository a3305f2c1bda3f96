package graphs

import "slices"

// MatMul returns the matrix product over the last two axes. Any others must agree.
func (v Value) MatMul(w Value) Value { return product(v, w, transposed{}) }

// MatMulT returns v · wᵀ.
func (v Value) MatMulT(w Value) Value { return product(v, w, transposed{right: true}) }

// Linear returns v · weightᵀ + bias, for v [rows, in], weight [out, in] and bias [out].
func (v Value) Linear(weight, bias Value) Value {
	shape := v.MatMulT(weight).Shape()
	require(len(shape) == 2 && slices.Equal(bias.Shape(), shape[1:]), "Linear", v.Shape(), weight.Shape(), bias.Shape())
	return composite("Linear", operator("Gemm", shape, v, weight, bias).with("transB", 1), v, weight, bias)
}

// Dot returns the inner products along the last axis, which keeps length 1.
func (v Value) Dot(w Value) Value { return v.Mul(w).SumLast() }

// transposed says which factors of a product are read transposed.
type transposed struct{ left, right bool }

// product keeps the transposes with the product, so that its gradient needs no others
// and ONNX Runtime can fold them into the kernel.
func product(a, b Value, flags transposed) Value {
	left, right := a, b
	if flags.left {
		left = a.swapLastAxes()
	}
	if flags.right {
		right = b.swapLastAxes()
	}
	l, r := left.Shape(), right.Shape()
	rank := len(l)
	require(len(r) == rank && l.Last() == r[rank-2] && slices.Equal(l[:rank-2], r[:rank-2]), "MatMul", l, r)

	body := operator("MatMul", l.withLast(r.Last()), left, right)
	if rank == 2 {
		body = operator("Gemm", body.Shape(), a, b).with("transA", bit(flags.left)).with("transB", bit(flags.right))
	}
	return composite("Product", body, a, b).with("transposed", flags)
}

func (v Value) swapLastAxes() Value {
	order := axes(len(v.Shape()))
	slices.Reverse(order[len(order)-2:])
	return v.Transpose(order...)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
