// Package selection chooses the sentences most worth labelling: those that are like many words that a model is unsure of.
// Doubt alone would choose many copies of one difficulty, and does worse than chance (Khanuja et al., DeMuX).
package selection

import (
	"math"
	"slices"

	"github.com/x448/float16"
)

// Sentence is a model's reading of one.
type Sentence struct {
	// Doubts has a number from 0 up for each word, and States a row.
	Doubts []float32
	States []float16.Float16
}

// Table says how well each sentence stands for each of some doubtful words.
type Table struct {
	doubts []float32
	covers [][]uint8 // by sentence, then by doubtful word, in parts of 255
	words  []int
}

// lengthOffsets are added to a sentence's words to give its cost. The larger, the longer the chosen sentences.
var lengthOffsets = []float64{1000, 100, 50, 30, 20, 10, 5, 0}

// Choose returns count sentences with no more than that many words, or as many as those allow, the best first.
// The last `labeled` sentences of the table are labelled already, so what they cover counts no more.
func (t Table) Choose(count, words, labeled int) []int {
	candidates, covered := len(t.covers)-labeled, make([]uint8, len(t.doubts))
	for _, cover := range t.covers[candidates:] {
		raise(covered, cover)
	}
	held := 0
	for fitting, length := range slices.Sorted(slices.Values(t.words[:candidates])) {
		if held += length; held > words {
			count = min(count, fitting)
		}
	}
	var best []int
	bestGain := -1.0
	for _, offset := range lengthOffsets {
		if chosen, gain := t.greedy(candidates, min(count, candidates), words, offset, slices.Clone(covered)); gain > bestGain {
			best, bestGain = chosen, gain
		}
	}
	return best
}

// greedy takes, again and again, the sentence that adds most for its cost and leaves room for the rest.
// A sentence's gain only falls, so an old figure is a bound and few need working out anew.
func (t Table) greedy(candidates, count, words int, offset float64, covered []uint8) (chosen []int, total float64) {
	bounds, lengths := slices.Repeat([]float64{math.Inf(1)}, candidates), slices.Sorted(slices.Values(t.words[:candidates]))
	for len(chosen) < count {
		room := words
		for _, length := range lengths[:count-len(chosen)-1] {
			room -= length
		}
		best, worth := -1, -1.0
		for sentence, bound := range bounds {
			if bound > worth && t.words[sentence] <= room {
				bounds[sentence] = t.gain(sentence, covered) / (float64(t.words[sentence]) + offset)
				if bounds[sentence] > worth {
					best, worth = sentence, bounds[sentence]
				}
			}
		}
		total += t.gain(best, covered)
		raise(covered, t.covers[best])
		at := slices.Index(lengths, t.words[best])
		chosen, words, bounds[best], lengths = append(chosen, best), words-t.words[best], -1, slices.Delete(lengths, at, at+1)
	}
	return chosen, total
}

func (t Table) gain(sentence int, covered []uint8) float64 {
	var gain float32
	for word, cover := range t.covers[sentence] {
		gain += t.doubts[word] * float32(max(cover, covered[word])-covered[word])
	}
	return float64(gain)
}

func raise(covered, cover []uint8) {
	for word := range covered {
		covered[word] = max(covered[word], cover[word])
	}
}
