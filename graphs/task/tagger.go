package task

import "github.com/polyview/polyview/graphs/encoder"

// The names of the tagger's weights, as in transformers.
const (
	HeadWeight = "classifier.weight"
	HeadBias   = "classifier.bias"
)

// Tag runs the encoder, then dropout and one linear layer.
func Tag(e encoder.Encoder) Tagged {
	states := e.Forward()
	words := e.Dropout.Apply(states.Words, e.Config.HiddenDropout)
	return Tagged{States: states, Logits: words.Linear(e.Weights.Parameter(HeadWeight), e.Weights.Parameter(HeadBias))}
}
