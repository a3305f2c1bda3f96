package graphs

import (
	"math"
	"slices"
)

// barred is added to the score of a piece in another window. Its probability becomes exactly zero.
const barred = -1e30

// Grid lays a batch's windows out in rows of one length, for attention. The pieces of a
// window are neighbours both in the batch and in their row, and padding ends a row.
type Grid struct {
	windows, places, back Value
	barrier               Value // [rows, 1, length, length]
}

// NewGrid takes the window in each slot, [rows, length], counted from 1 with 0 for padding;
// the head of a piece that each place holds, [rows, heads, length], as piece · heads + head;
// and the way back, [pieces, heads].
func NewGrid(windows, places, back Value) Grid {
	rows, length := windows.Shape()[0], windows.Shape()[1]
	along := func(shape Shape, axes ...int) Value { return operator("Unsqueeze", shape, windows, integers(axes...)) }
	ofQuery, ofKey := along(Shape{rows, one, length, one}, 1, 3), along(Shape{rows, one, one, length}, 1, 2)
	return Grid{windows, places, back, ofQuery.Differs(ofKey).Scale(barred)}
}

// attention keeps what the gradient needs of the forward pass.
type attention struct {
	Grid
	query, key, value      Value   // [rows, heads, length, head width]
	probabilities, dropped Value   // [rows, heads, length, length]
	masks                  []Value // dropout's table and rows, if any
	scale                  float64
}

// Attention is multi-head attention within each window, with dropout on its probabilities.
// query, key, value and the result are [pieces, hidden].
func (g Grid) Attention(query, key, value Value, dropout *Dropout, rate float64) Value {
	shape := query.Shape()
	require(slices.Equal(key.Shape(), shape) && slices.Equal(value.Shape(), shape), "Attention", shape, key.Shape(), value.Shape())
	a := &attention{Grid: g, query: g.spread(query), key: g.spread(key), value: g.spread(value)}
	if dropout != nil && rate > 0 {
		a.masks = []Value{dropout.table(g.places, rate), dropout.rows(g.places, 3)}
	}
	a.scale = 1 / math.Sqrt(float64(a.query.Shape().Last().Size()))
	a.probabilities = a.query.MatMulT(a.key).Scale(a.scale).Add(g.barrier).Softmax()
	a.dropped = a.drop(a.probabilities)
	context := composite("Attention", g.collect(a.dropped.MatMul(a.value), shape), query, key, value).with("forward", a)
	return a.kernel("Attention", context.node.inputs).replaces(context)[0]
}

func attentionRule(g, y Value, x []Value) []Value {
	a, shape := y.node.attributes["forward"].(*attention), g.Shape()
	forContext := a.spread(g)
	forScores := softmaxRule(a.drop(forContext.MatMulT(a.value)), a.probabilities, Value{}).Scale(a.scale)
	return a.kernel("AttentionGradient", x, g).replaces(
		a.collect(forScores.MatMul(a.key), shape),
		a.collect(product(forScores, a.query, transposed{left: true}), shape),
		a.collect(product(a.dropped, forContext, transposed{left: true}), shape),
	)
}

func (a *attention) drop(x Value) Value {
	if a.masks == nil {
		return x
	}
	return x.mask(a.masks[0], a.masks[1])
}

func (a *attention) kernel(op string, operands []Value, gradient ...Value) kernelCall {
	if a.masks != nil {
		op = "Masked" + op
	}
	return kernel(op, slices.Concat(operands, []Value{a.windows, a.places}, a.masks, gradient)...)
}

// spread pads and splits the heads in one move. Padding may hold any piece, since it attends only to padding.
func (g Grid) spread(x Value) Value {
	heads := g.back.Shape().Last()
	return x.Reshape(Free("merged"), Fixed(x.Shape().Last().Size()/heads.Size())).Rows(g.places)
}

func (g Grid) collect(spread Value, shape Shape) Value {
	return spread.Flatten().Rows(g.back).Reshape(shape...)
}
