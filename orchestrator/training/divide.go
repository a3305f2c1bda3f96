package training

import (
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/orchestrator/network"
)

// Divide replaces each example that is too long for a batch by its windows, which bounds
// the memory of a step. Every word keeps its context, its gold label and its soft labels,
// unless a parser's word has its head in another window.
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
	part := network.Example{Words: len(window.Firsts), Pieces: subword.Sentence{window}, Borrowed: whole.Borrowed}
	end := start + part.Words
	if whole.Text != nil {
		part.Text = whole.Text[start:end]
	}
	for _, gold := range whole.Gold {
		within := network.Gold{Labels: slices.Clone(gold.Labels[start:end])}
		for word := 0; gold.Parents != nil && word < part.Words; word++ {
			head := gold.Parents[start+word]
			if start < head && head <= end {
				head -= start
			} else if head != 0 {
				head, within.Labels[word] = -1, -1
			}
			within.Parents = append(within.Parents, head)
		}
		part.Gold = append(part.Gold, within)
	}
	// rows keeps the sentence's row, and those of the window's words.
	rows := func(all []float16.Float16) []float16.Float16 {
		width := len(all) / (1 + whole.Words)
		return slices.Concat(all[:width], all[(1+start)*width:(1+end)*width])
	}
	for _, soft := range whole.Soft {
		width := len(soft.Probabilities) / whole.Words
		probabilities := soft.Probabilities[start*width : end*width]
		if len(soft.Roles) > 0 {
			probabilities = headsWithin(probabilities, width, start, end)
		}
		part.Soft = append(part.Soft, aggregation.SoftLabels{Probabilities: probabilities, States: rows(soft.States), Roles: rows(soft.Roles)})
	}
	return part
}

// headsWithin keeps the root and the window's words as heads. Each row then sums to less than
// one, so that a word counts only as far as the source puts its head in the window.
func headsWithin(probabilities []float32, width, start, end int) (within []float32) {
	for row := range slices.Chunk(probabilities, width) {
		within = append(append(within, row[0]), row[1+start:1+end]...)
		within[len(within)-(1+end-start)] += 1e-20 // so that the likeliest head is always one of these
	}
	return within
}
