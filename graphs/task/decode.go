package task

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/polyview/polyview/corpus"
)

// Decoding is a way to choose tags from their distributions.
type Decoding string

const (
	// Viterbi finds the likeliest valid IOB2 sequence. For parts of speech it equals Argmax.
	Viterbi Decoding = "viterbi"
	// Argmax takes each word's likeliest tag, as the paper does.
	Argmax Decoding = "argmax"
)

// Decoder turns a sentence's distributions into tags.
type Decoder struct {
	labels []string
	// after lists, for a label that continues an entity, the only labels that may precede it.
	after map[int][]int
}

// NewDecoder returns a decoder over the given labels, which are IOB2 tags for NER.
func NewDecoder(task corpus.Task, labels []string, decoding Decoding) Decoder {
	decoder := Decoder{labels: labels, after: map[int][]int{}}
	if task != corpus.NER || decoding == Argmax {
		return decoder
	}
	for inside, label := range labels {
		prefix, entityType := corpus.SplitTag(label)
		if begin := slices.Index(labels, "B-"+entityType); prefix == 'I' && begin >= 0 {
			decoder.after[inside] = []int{begin, inside}
		}
	}
	return decoder
}

// Labels returns those that it chooses among.
func (d Decoder) Labels() []string { return d.labels }

// Decode takes probabilities [words, labels], and returns the tags with their probabilities.
func (d Decoder) Decode(probabilities []float32) corpus.Prediction {
	width := len(d.labels)
	words := len(probabilities) / width
	previous := make([]int32, len(probabilities)) // the best label before each word and label
	before, scores := make([]float64, width), make([]float64, width)
	for word := range words {
		before, scores = scores, before
		overall := floats.MaxIdx(before)
		for label := range width {
			from := overall
			if allowed, bound := d.after[label]; bound {
				if word == 0 {
					scores[label] = math.Inf(-1)
					continue
				}
				from = allowed[floats.MaxIdx([]float64{before[allowed[0]], before[allowed[1]]})]
			}
			scores[label], previous[word*width+label] = before[from]+logOf(probabilities[word*width+label]), int32(from)
		}
	}

	prediction := corpus.Prediction{Tags: make([]string, words), Confidences: make([]float32, words)}
	for word, label := words-1, floats.MaxIdx(scores); word >= 0; word-- {
		prediction.Tags[word], prediction.Confidences[word] = d.labels[label], probabilities[word*width+label]
		label = int(previous[word*width+label])
	}
	return prediction
}

// Settle returns probabilities [words, columns] in which each word whose column is known has no other. known may be nil, and has -1 for an open word.
func Settle(probabilities []float32, known []int) []float32 {
	if known == nil {
		return probabilities
	}
	settled, width := slices.Clone(probabilities), len(probabilities)/len(known)
	for word, column := range known {
		if column >= 0 {
			clear(settled[word*width:][:width])
			settled[word*width+column] = 1
		}
	}
	return settled
}
