package graphs

import "math"

// Padding is the layout that other runtimes expect: one sequence to a row, with a mask.
// It stands in for a [Grid] in exported models, and has no gradient.
type Padding struct {
	mask    Value // [batch, sequence]: 1 for a piece and 0 for padding
	barrier Value // [batch, 1, 1, sequence]
	heads   int
}

// NewPadding takes an int64 mask, and the number of attention heads.
func NewPadding(mask Value, heads int) Padding {
	shape := Shape{mask.Shape()[0], one, one, mask.Shape()[1]}
	return Padding{mask, mask.Float().Complement().Scale(barred).Unflatten(mask, shape...), heads}
}

// Positions numbers the pieces of each row from first, on whichever side the padding is.
func (p Padding) Positions(first int) Value {
	counted := operator("CumSum", p.mask.Shape(), p.mask, scalar[int64](1))
	return counted.Sub(scalar[int64](1)).Mul(p.mask).Add(scalar(int64(first)))
}

// Attention is multi-head attention within each row, without dropout.
// query, key, value and the result are [batch · sequence, hidden].
func (p Padding) Attention(query, key, value Value, _ *Dropout, _ float64) Value {
	batch, sequence := p.mask.Shape()[0], p.mask.Shape()[1]
	width := query.Shape().Last().Size() / p.heads
	split := func(x Value) Value { // [batch, heads, sequence, width]
		return x.Unflatten(p.mask, batch, sequence, Fixed(p.heads), Fixed(width)).Transpose(0, 2, 1, 3)
	}
	scores := split(query).MatMulT(split(key)).Scale(1 / math.Sqrt(float64(width))).Add(p.barrier)
	return scores.Softmax().MatMul(split(value)).Transpose(0, 2, 1, 3).Reshape(query.Shape()...)
}
