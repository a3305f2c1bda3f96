package encoder

import (
	"strings"

	"github.com/polyview/polyview/graphs"
)

// LowerStates names the output of [Encoder.Lower], as the input of an encoder that skips those layers.
const LowerStates = "lower_states"

// Lower returns the states [pieces, hidden] above the embeddings and that many of the lowest layers.
func (e Encoder) Lower(layers int) graphs.Value {
	in := e.Config.inputs()
	in.read = graphs.Value{}
	e.Config.Layers = layers
	return e.transform(in, e.start(in))
}

// start returns the states that the first of the encoder's own layers reads.
func (e Encoder) start(in inputs) graphs.Value {
	if e.Skipped > 0 {
		return graphs.Input(LowerStates, graphs.Float32, pieces, graphs.Fixed(e.Config.Hidden))
	}
	return e.embed(in, graphs.FP32)
}

// IsLower reports whether [Encoder.Lower] reads a weight of the encoder.
func IsLower(name string, layers int) bool {
	for layer := range layers {
		if strings.HasPrefix(name, layerPrefix(layer)) {
			return true
		}
	}
	return IsEmbedding(name) || strings.HasPrefix(name, widenDense)
}
