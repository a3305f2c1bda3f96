package checkpoint

import (
	"maps"

	"github.com/polyview/polyview/graphs/encoder"
)

// Fingerprints returns the Fingerprint, and at no further cost one for the output of each layer but the last.
// Models whose fingerprints of a layer are equal compute the same up to it. An ONNX model has none of those.
func (c *Checkpoint) Fingerprints() (whole string, layers []string, err error) {
	if c.IsONNX() {
		whole, err = c.onnxFingerprint()
		return whole, nil, err
	}
	digests, err := c.digests(c.taggerShapes())
	if err != nil {
		return "", nil, err
	}
	for depth := 1; depth < c.Config.Layers; depth++ {
		lower := maps.Clone(digests)
		maps.DeleteFunc(lower, func(name string, _ *string) bool { return !encoder.IsLower(name, depth) })
		layer, err := c.summarize(lower)
		if err != nil {
			return "", nil, err
		}
		layers = append(layers, layer)
	}
	whole, err = c.summarize(digests)
	return whole, layers, err
}
