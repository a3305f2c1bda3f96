package checkpoint

import (
	"errors"
	"maps"
	"slices"
)

// KinCosine lies between fine-tuning, which turns a low layer's weights by a few degrees, and further pretraining.
const KinCosine = 0.99

// IsKin reports whether two models are one pretrained encoder, fine-tuned or not. The mean of their weights then makes sense.
func (c *Checkpoint) IsKin(other *Checkpoint) (bool, error) {
	likeness, err := c.Likeness(other)
	return likeness >= KinCosine, err
}

// Likeness is the cosine between a low layer's weights in two models, or 0 if they are not of one shape and tokenizer.
func (c *Checkpoint) Likeness(other *Checkpoint) (float64, error) {
	if c.IsONNX() || other.IsONNX() || c.Tokenizer.Fingerprint() != other.Tokenizer.Fingerprint() {
		return 0, nil
	}
	shapes := c.Config.Shapes()
	if c.Config.Family().Prefix != other.Config.Family().Prefix || c.Config.Heads != other.Config.Heads || !maps.EqualFunc(shapes, other.Config.Shapes(), slices.Equal) {
		return 0, nil
	}
	const witness = "encoder.layer.0.intermediate.dense.weight"
	wanted := map[string][]int{witness: shapes[witness]}
	own, ownErr := c.read(wanted, all)
	theirs, theirErr := other.read(wanted, all)
	if err := errors.Join(ownErr, theirErr); err != nil {
		return 0, err
	}
	return own[witness].Cosine(theirs[witness]), nil
}

// sameOrigin is the least cosine between a head's layers that began as the same random weights.
const sameOrigin = 0.5

// HeadFits reports whether the hidden units of two kin models' heads mean the same. A tagger's has none.
// Those of parsers that began with other random weights don't.
func (c *Checkpoint) HeadFits(other *Checkpoint) (bool, error) {
	hidden := c.Config.Hidden
	wanted, withMoreLabels := c.Head.Shapes(hidden, 1), c.Head.Shapes(hidden+1, 2)
	maps.DeleteFunc(wanted, func(name string, shape []int) bool {
		readsStates := len(shape) == 2 && withMoreLabels[name][1] != shape[1]
		return !readsStates || withMoreLabels[name][0] != shape[0]
	})
	own, ownErr := c.read(wanted, all)
	theirs, theirErr := other.read(wanted, all)
	if err := errors.Join(ownErr, theirErr); err != nil {
		return false, err
	}
	for name, weight := range own {
		if weight.Cosine(theirs[name]) < sameOrigin {
			return false, nil
		}
	}
	return true, nil
}
