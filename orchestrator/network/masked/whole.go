package masked

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

// Weights returns the network's present ones, with the whole vocabulary.
func (t *Text) Weights() graphs.Tensors {
	t.table.WriteBack()
	t.bias.WriteBack()
	return t.whole
}

// Level fits the head to the whole vocabulary again. Nothing has held back the pieces outside the text, which may have come to
// take most of each guess. One shift of their biases leaves them the share of the pieces that the text has only once, which is about that of new ones.
func (t *Text) Level(ctx context.Context, options runtime.Options) error {
	whole, pieces := t.Network, t.table.Pieces()
	whole.Target = encoder.Encoder{Config: whole.Encoder.Config, Weights: t.Weights()}.Tied()
	vocabulary := whole.Target.Config.Vocabulary
	if len(pieces) == vocabulary {
		return nil
	}
	isInside := make([]bool, vocabulary)
	for _, piece := range pieces {
		isInside[piece] = true
	}
	frozen, err := whole.Freeze(ctx, options, network.Logits)
	if err != nil {
		return err
	}
	var outsideOdds []float64 // in logarithms, for each hidden piece
	var inside, outside []float64
	err = frozen.Read(ctx, withPieces(t.heldOut, pieces), func(_ int, reading network.Reading) error {
		for logits := range slices.Chunk(reading[network.Logits], vocabulary) {
			inside, outside = inside[:0], outside[:0]
			for piece, logit := range logits {
				if isInside[piece] {
					inside = append(inside, float64(logit))
				} else {
					outside = append(outside, float64(logit))
				}
			}
			outsideOdds = append(outsideOdds, floats.LogSumExp(outside)-floats.LogSumExp(inside))
		}
		return nil
	})
	if err := errors.Join(err, frozen.Close()); err != nil {
		return err
	}
	once := floats.Count(func(count float64) bool { return count == 1 }, t.counts)
	shift := math.Log(float64(once+1)/floats.Sum(t.counts)) - floats.Sum(outsideOdds)/float64(len(outsideOdds))
	for piece, bias := 0, t.whole[encoder.PieceBias].Floats(); piece < vocabulary; piece++ {
		if !isInside[piece] {
			bias[piece] += float32(shift)
		}
	}
	return nil
}

// withPieces returns the examples with the piece of each row in its place.
func withPieces(examples []network.Example, pieces []int32) []network.Example {
	examples = slices.Clone(examples)
	for i, example := range examples {
		window := subword.Window{Firsts: example.Pieces[0].Firsts}
		for _, row := range example.Pieces[0].Pieces {
			window.Pieces = append(window.Pieces, pieces[row])
		}
		examples[i].Pieces = subword.Sentence{window}
	}
	return examples
}
