package aggregation

import (
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
)

// SoftLabels is what one source makes of one sentence.
type SoftLabels struct {
	// Probabilities is [words, the source's own labels], or for a parser [words, 1 + words]: the root, then each word, as the head.
	Probabilities []float32
	// States is [1 + words, hidden]: the sentence's state, then each word's.
	States []float16.Float16
	// Roles, for a parser, is [1 + words, task.RolesWidth]: the root's, then each word's.
	Roles []float16.Float16
}

// Source is what the aggregated view needs to know about a source model.
type Source struct {
	Hidden  int     `json:"hidden_size"`
	Mapping Mapping `json:"label_mapping"`
	// IOB2 is set if the source is known to open every entity with B-. Its labels can't
	// tell: a model trained on IOB1 may list B- tags and hardly use them.
	IOB2 bool `json:"iob2"`
	// Biaffine holds a parser's weights for relations.
	Biaffine graphs.Tensors `json:"-"`
}

// Aligner moves one source's distributions into the target's labels.
type Aligner struct {
	to     []int    // each source label's place among the target's, or -1
	pairs  [][2]int // the B- and I- labels between which mass may have to move
	known  []bool
	labels int
}

// NewAligner prepares the source's mapping for the target's labels.
func NewAligner(task corpus.Task, source Source, target []string) Aligner {
	aligner := Aligner{known: source.Mapping.known(task, target), labels: len(target)}
	for _, label := range source.Mapping {
		aligner.to = append(aligner.to, slices.Index(target, label))
	}
	if task == corpus.NER && !source.IOB2 {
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

// alignmentFloor leaves something to normalize when all mass is on ignored labels.
const alignmentFloor = 1e-30

// gather sums the source's probabilities by target label, and renormalizes for those with none.
func (a Aligner) gather(row, probabilities []float32) {
	var total float32
	for label, probability := range probabilities {
		if to := a.to[label]; to >= 0 {
			row[to] += probability + alignmentFloor
			total += probability + alignmentFloor
		}
	}
	for label := range row {
		row[label] /= total
	}
}
