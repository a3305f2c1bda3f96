package task

import (
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// maskedWords is a tagger whose words are hidden pieces, and whose labels are the vocabulary.
type maskedWords struct{ tagger }

func (maskedWords) Forward(e encoder.Encoder, states encoder.States) Tagged {
	return Tagged{States: states, Logits: e.GuessPieces(states.Words), Classify: e.GuessPieces}
}

// Its weights come with the encoder, as [encoder.Config.MaskedShapes] lists them.

func (maskedWords) Shapes(int, int) map[string][]int    { return nil }
func (maskedWords) New(int, int, uint64) graphs.Tensors { return nil }
