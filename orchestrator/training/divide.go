package training

import (
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/orchestrator/network"
)

// Divide replaces each example that is too long for a batch by its windows, which bounds
// the memory of a step. Every word keeps its context, its gold label and its soft labels.
func Divide(examples []network.Example) []network.Example {
	var divided []network.Example
	for _, whole := range examples {
		if whole.Pieces.Pieces() <= maxBatchPieces {
			divided = append(divided, whole)
			continue
		}
		start := 0
		for _, window := range whole.Pieces {
			divided = append(divided, windowOf(whole, window, start))
			start += len(window.Firsts)
		}
	}
	return divided
}

// windowOf returns the example of one window, whose first word is start.
func windowOf(whole network.Example, window subword.Window, start int) network.Example {
	part := network.Example{Words: len(window.Firsts), Pieces: subword.Sentence{window}}
	end := start + part.Words
	if whole.Gold != nil {
		part.Gold = whole.Gold[start:end]
	}
	for _, soft := range whole.Soft {
		labels, hidden := len(soft.Probabilities)/whole.Words, len(soft.States)/(1+whole.Words)
		part.Soft = append(part.Soft, aggregation.SoftLabels{
			Probabilities: soft.Probabilities[start*labels : end*labels],
			States:        slices.Concat(soft.States[:hidden], soft.States[(1+start)*hidden:(1+end)*hidden]),
		})
	}
	return part
}
