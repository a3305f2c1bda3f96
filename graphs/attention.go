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
	packing               Packing
}

// NewGrid takes the window in each slot, [rows, length], counted from 1 with 0 for padding;
// the head of a piece that each place holds, [rows, heads, length], as piece · heads + head;
// and the way back, [pieces, heads]. Only a network in FP16 needs the packing.
func NewGrid(windows, places, back Value, packing Packing) Grid {
	rows, length := windows.Shape()[0], windows.Shape()[1]
	along := func(shape Shape, axes ...int) Value { return operator("Unsqueeze", shape, windows, integers(axes...)) }
	ofQuery, ofKey := along(Shape{rows, one, length, one}, 1, 3), along(Shape{rows, one, one, length}, 1, 2)
	barrier := ofQuery.Differs(ofKey).Scale(barred)
	// CUDA adds it within the softmax, if each head has its own.
	barrier.node.onGPU = operator("Expand", Shape{rows, places.Shape()[1], length, length}, ofQuery.Differs(ofKey).Scale(barred), integers(1, places.Shape()[1].Size(), 1, 1))
	return Grid{windows, places, back, barrier, packing}
}

// Attention is multi-head attention within each window, with dropout on its probabilities.
// query, key, value and the result are [pieces, hidden].
func (g Grid) Attention(query, key, value Value, dropout *Dropout, rate float64) Value {
	shape := query.Shape()
	require(slices.Equal(key.Shape(), shape) && slices.Equal(value.Shape(), shape), "Attention", shape, key.Shape(), value.Shape())
	if query.node.joins {
		return g.joinedAttention([]Value{query, key, value}, dropout, rate)
	}
	a := g.newAttention([]Value{g.spread(query), g.spread(key), g.spread(value)}, dropout, rate)
	context := composite("Attention", a.context(shape), query, key, value).with("forward", a)
	if query.node.op == opHalfLinear && a.masks == nil {
		context = context.withHalf(g.halfAttention(query, key, value))
	}
	return a.kernel("Attention", context.node.inputs).replaces(context)[0]
}

func attentionRule(g, y Value, x []Value) []Value {
	a := y.node.attributes["forward"].(*attention)
	gradients := a.gradients(g)
	for i, spread := range gradients {
		gradients[i] = a.collect(spread, g.Shape())
	}
	return a.kernel("AttentionGradient", x, g).replaces(gradients...)
}

// attention keeps what the gradient needs of the forward pass.
type attention struct {
	Grid
	query, key, value      Value   // [rows, heads, length, head width]
	probabilities, dropped Value   // [rows, heads, length, length]
	masks                  []Value // dropout's table and rows, if any
	scale                  float64
}

// newAttention takes the query, key and value, spread.
func (g Grid) newAttention(spread []Value, dropout *Dropout, rate float64) *attention {
	a := &attention{Grid: g, query: spread[0], key: spread[1], value: spread[2]}
	a.scale = 1 / math.Sqrt(float64(a.query.Shape().Last().Size()))
	a.probabilities = a.query.MatMulT(a.key).Scale(a.scale).Add(g.barrier).Softmax()
	a.dropped = a.probabilities
	if dropout != nil && rate > 0 {
		a.masks = []Value{dropout.table(g.places, rate), dropout.rows(g.places, 3)}
		a.dropped = a.probabilities.mask(a.masks[0], a.masks[1])
	}
	return a
}

func (a *attention) context(shape Shape) Value { return a.collect(a.dropped.MatMul(a.value), shape) }

// gradients returns those of the query, key and value, spread. The runtime folds the scale into its product.
func (a *attention) gradients(ofContext Value) []Value {
	spread := a.spread(ofContext)
	// This is softmax's rule, after dropout's: the dropped probabilities carry the mask.
	weighted := spread.MatMulT(a.value).Scale(a.scale).Mul(a.dropped)
	forScores := weighted.Sub(a.probabilities.Mul(weighted.SumLast()))
	return []Value{forScores.MatMul(a.key), product(forScores, a.query, transposed{left: true}), product(a.dropped, spread, transposed{left: true})}
}

func (a *attention) kernel(op string, operands []Value, gradient ...Value) kernelCall {
	if a.masks != nil {
		op = "Masked" + op
	}
	return kernel(op, slices.Concat(operands, []Value{a.windows, a.places}, a.masks, gradient)...)
}

func (g Grid) heads() int { return g.back.Shape().Last().Size() }

// spread pads and splits the heads in one move. Padding may hold any piece, since it attends only to padding.
func (g Grid) spread(x Value) Value {
	return x.Reshape(Free("merged"), Fixed(x.Shape().Last().Size()/g.heads())).Rows(g.places)
}

func (g Grid) collect(spread Value, shape Shape) Value {
	return spread.Flatten().Rows(g.back).Reshape(shape...)
}
