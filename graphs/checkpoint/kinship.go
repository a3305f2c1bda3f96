package checkpoint

import (
	"errors"
	"maps"
	"slices"
)

// kinCosine lies between fine-tuning, which turns a low layer's weights by a few degrees, and further pretraining.
const kinCosine = 0.99

// IsKin reports whether two models are one pretrained encoder, fine-tuned or not. The mean of their weights then makes sense.
func (c *Checkpoint) IsKin(other *Checkpoint) (bool, error) {
	if c.IsONNX() || other.IsONNX() || c.Tokenizer.Fingerprint() != other.Tokenizer.Fingerprint() {
		return false, nil
	}
	shapes := c.Config.Shapes()
	if c.Config.Family().Prefix != other.Config.Family().Prefix || c.Config.Heads != other.Config.Heads || !maps.EqualFunc(shapes, other.Config.Shapes(), slices.Equal) {
		return false, nil
	}
	const witness = "encoder.layer.0.intermediate.dense.weight"
	wanted := map[string][]int{witness: shapes[witness]}
	own, ownErr := c.read(wanted, all)
	theirs, theirErr := other.read(wanted, all)
	if err := errors.Join(ownErr, theirErr); err != nil {
		return false, err
	}
	return own[witness].Cosine(theirs[witness]) >= kinCosine, nil
}
