package checkpoint

import (
	"fmt"

	"github.com/polyview/polyview/graphs"
)

// CheckMaskedHead reports whether the folder still has the head that the encoder was pretrained with, without reading its weights.
func (c *Checkpoint) CheckMaskedHead() error {
	if err := c.CheckEncoder(); err != nil {
		return err
	}
	_, hasMask := c.Tokenizer.Mask()
	switch {
	case !hasMask || c.check(c.Config.MaskedShapes()) != nil:
		return fmt.Errorf("%s has no head that guesses masked words; use the pretrained model that it was made from", c.Name)
	case string(c.rawConfig["tie_word_embeddings"]) == "false":
		return fmt.Errorf("%s guesses masked words with a table of its own, which polyview can't train", c.Name)
	}
	return nil
}

// MaskedWeights reads the weights of the encoder and of that head.
func (c *Checkpoint) MaskedWeights() (graphs.Tensors, error) {
	if err := c.CheckMaskedHead(); err != nil {
		return nil, err
	}
	return c.read(c.Config.MaskedShapes(), all)
}
