package task

import (
	"math"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task/tree"
)

// DecodeHeads returns the likeliest tree with one root, for probabilities [words, 1 + words].
func DecodeHeads(probabilities []float32, words int) []int {
	scores := make([]float64, len(probabilities))
	for i, probability := range probabilities {
		scores[i] = logOf(probability)
	}
	return tree.Best(scores, words)
}

// logOf has a floor, which keeps some valid answer finite whatever the zeros.
func logOf(probability float32) float64 {
	return math.Log(max(float64(probability), math.SmallestNonzeroFloat32))
}

// IsRoot reports whether a relation is that of a sentence's root word.
func IsRoot(relation string) bool { return strings.EqualFold(corpus.BaseRelation(relation), "root") }

// DecodeRelations labels a tree. It takes the probabilities that gave the heads, and those of the
// relations to them, [words, labels]. The root word, and no other, gets the relation root.
func (d Decoder) DecodeRelations(heads []int, ofHeads, ofRelations []float32) corpus.Prediction {
	prediction := corpus.Prediction{Heads: heads}
	root := slices.IndexFunc(d.labels, IsRoot)
	for word, head := range heads {
		row, best := ofRelations[word*len(d.labels):], root
		for label := 0; head != 0 && label < len(d.labels); label++ {
			if !IsRoot(d.labels[label]) && (best == root || row[label] > row[best]) {
				best = label
			}
		}
		prediction.Tags = append(prediction.Tags, d.labels[best])
		prediction.Confidences = append(prediction.Confidences, ofHeads[word*(1+len(heads))+head]*row[best])
	}
	return prediction
}
