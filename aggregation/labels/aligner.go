package labels

import (
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Aligner moves one source's distributions into the target's labels.
type Aligner struct {
	to     []int    // each source label's place among the target's, or -1
	pairs  [][2]int // the B- and I- labels between which mass may have to move
	labels int
}

// NewAligner prepares a source's mapping for the target's labels. iob2 says that the source opens every entity with B-.
func NewAligner(task corpus.Task, mapping Mapping, target []string, iob2 bool) Aligner {
	aligner := Aligner{labels: len(target)}
	for _, label := range mapping {
		aligner.to = append(aligner.to, slices.Index(target, label))
	}
	if task == corpus.NER && !iob2 {
		for _, entityType := range entityTypes(target) {
			aligner.pairs = append(aligner.pairs, [2]int{slices.Index(target, "B-"+entityType), slices.Index(target, "I-"+entityType)})
		}
	}
	return aligner
}

// Align takes a sentence's probabilities in the source's labels and returns [words, target labels].
func (a Aligner) Align(probabilities []float32) []float32 {
	words := len(probabilities) / len(a.to)
	aligned := make([]float32, words*a.labels)
	previous := make([]float32, a.labels)
	for word := range words {
		row := aligned[word*a.labels:][:a.labels]
		a.gather(row, probabilities[word*len(a.to):][:len(a.to)])
		// An entity can continue only as surely as the word before belongs to one. The rest opens it.
		for _, pair := range a.pairs {
			begin, inside := pair[0], pair[1]
			opening := max(row[inside]-previous[begin]-previous[inside], 0)
			row[begin], row[inside] = row[begin]+opening, row[inside]-opening
		}
		previous = row
	}
	return aligned
}

// Floor leaves something to normalize when all mass is on ignored labels.
const Floor = 1e-30

// gather sums the source's probabilities by target label, and renormalizes for those with none.
func (a Aligner) gather(row, probabilities []float32) {
	var total float32
	for label, probability := range probabilities {
		if to := a.to[label]; to >= 0 {
			row[to] += probability + Floor
			total += probability + Floor
		}
	}
	for label := range row {
		row[label] /= total
	}
}
