// Package task holds what sits on top of an encoder: the tagger's head and its decoders.
package task

import (
	"math/rand/v2"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// The names of the head's weights, as in transformers.
const (
	HeadWeight = "classifier.weight"
	HeadBias   = "classifier.bias"
)

// Tagged is a tagger's reading of a batch.
type Tagged struct {
	encoder.States
	Logits graphs.Value // [words, labels]
}

// Tag runs the encoder, then dropout and one linear layer, whose weights are among the encoder's.
func Tag(e encoder.Encoder) Tagged {
	states := e.Forward()
	words := e.Dropout.Apply(states.Words, e.Config.HiddenDropout)
	return Tagged{States: states, Logits: words.Linear(e.Weights.Parameter(HeadWeight), e.Weights.Parameter(HeadBias))}
}

// HeadShapes lists the weights of a head.
func HeadShapes(hidden, labels int) map[string][]int {
	return map[string][]int{HeadWeight: {labels, hidden}, HeadBias: {labels}}
}

// NewHead returns the weights of an untrained head.
func NewHead(hidden, labels int, seed uint64) graphs.Tensors {
	random := rand.New(rand.NewPCG(seed, seed))
	return graphs.Tensors{HeadWeight: graphs.Normal(random, 0.02, labels, hidden), HeadBias: graphs.Zeros(labels)}
}
