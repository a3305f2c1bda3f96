package encoder

import (
	"strings"

	"github.com/polyview/polyview/graphs"
)

// The weights of the head that an encoder was pretrained with. Its last layer's matrix is the PieceTable.
const (
	// PieceBias is that layer's bias, [vocabulary].
	PieceBias               = "masked.bias"
	maskedDense, maskedNorm = "masked.dense", "masked.LayerNorm"
)

// IsOfMaskedHead tells that head's own weights from the encoder's.
func IsOfMaskedHead(name string) bool { return strings.HasPrefix(name, "masked.") }

// MaskedShapes lists the weights of the encoder and of that head.
func (c Config) MaskedShapes() map[string][]int {
	shapes, width := c.Shapes(), c.embeddingWidth()
	shapes[maskedDense+".weight"], shapes[maskedDense+".bias"] = []int{width, c.Hidden}, []int{width}
	shapes[maskedNorm+".weight"], shapes[maskedNorm+".bias"] = []int{width}, []int{width}
	shapes[PieceBias] = []int{c.Vocabulary}
	return shapes
}

// Tied returns an encoder that can guess pieces. Its graphs have the piece table once, for both its uses.
func (e Encoder) Tied() *Encoder {
	e.tied = e.Weights.Parameter(PieceTable)
	return &e
}

// GuessPieces returns the logits [rows, vocabulary] of the pieces that the states stand for.
func (e Encoder) GuessPieces(states graphs.Value) graphs.Value {
	weights := e.scope("")
	x := weights.norm(maskedNorm, weights.dense(maskedDense, states).Gelu())
	return weights.apply(x, graphs.Dense{Weight: e.tied, Bias: weights.parameter(PieceBias)})[0]
}
