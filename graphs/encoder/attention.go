package encoder

import (
	"math"

	"github.com/polyview/polyview/graphs"
)

// barred is added to the score of a piece in another window. Its probability becomes exactly zero.
const barred = -1e30

// attention is multi-head self-attention over a batch's grid (see subword.Grid).
type attention struct {
	Encoder
	in   inputs
	mask graphs.Value // [rows, 1, length, length]
}

func newAttention(e Encoder, in inputs) attention {
	one := graphs.Fixed(1)
	ofQuery, ofKey := in.windows.Reshape(rows, one, length, one), in.windowsAcross
	return attention{Encoder: e, in: in, mask: ofQuery.Differs(ofKey).Scale(barred)}
}

// forward returns the context of each piece, [pieces, hidden], before the output projection.
func (a attention) forward(weights scope, x graphs.Value) graphs.Value {
	query := a.toGrid(weights.dense(queryDense, x))
	// The key's bias adds the same to all scores of a query, so it has no effect.
	key := a.toGrid(x.MatMulT(weights.parameter(keyDense + ".weight")))
	value := a.toGrid(weights.dense(valueDense, x))

	scores := query.MatMulT(key).Scale(1 / math.Sqrt(float64(a.headWidth()))).Add(a.mask)
	context := a.Dropout.Apply(scores.Softmax(), a.Config.AttentionDropout).MatMul(value)
	return context.Regroup(a.in.fromGrid, a.in.toGrid).Reshape(x.Shape()...)
}

// toGrid pads and splits the heads in one move: [pieces, hidden] to [rows, heads, length, head width].
// Padding attends only to padding, which is what Regroup asks of spare places.
func (a attention) toGrid(x graphs.Value) graphs.Value {
	split := x.Reshape(pieces, graphs.Fixed(a.Config.Heads), graphs.Fixed(a.headWidth()))
	return split.Regroup(a.in.toGrid, a.in.fromGrid)
}

func (a attention) headWidth() int { return a.Config.Hidden / a.Config.Heads }
