package source

import (
	"math"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
)

// mostDistance is where F1 and LAS begin to fall; docs/performance.md has the calibration.
const mostDistance = 0.03

// distance is the root mean square of the Hellinger distances between two readings of each word.
// Unlike a count of changed labels, it gives no weight to near ties, and a few sentences suffice.
//
// For an entity tagger the mean is over the expected number of entity words, since the many others would hide a change
// in them. A parser has no labels here: its distributions are over heads.
func distance(exact, rounded []aggregation.SoftLabels, labels []string, words int) float64 {
	p, q := probabilities(exact), probabilities(rounded)
	outside := outsideLabel(p, labels, words)
	squares, counted := 0.0, 0.0
	for i := range p {
		difference := math.Sqrt(float64(p[i])) - math.Sqrt(float64(q[i]))
		squares += difference * difference / 2
		if outside < 0 || i%len(labels) != outside {
			counted += float64(p[i]+q[i]) / 2
		}
	}
	if squares == 0 {
		return 0
	}
	return min(math.Sqrt(squares/counted), 1)
}

func probabilities(sentences []aggregation.SoftLabels) (all []float32) {
	for _, soft := range sentences {
		all = append(all, soft.Probabilities...)
	}
	return all
}

// outsideLabel finds a tagger's O, or returns -1. A label that most words get counts as O under any name.
func outsideLabel(probabilities []float32, labels []string, words int) int {
	named := slices.IndexFunc(labels, func(label string) bool { return strings.EqualFold(label, "O") })
	if named >= 0 || len(labels) == 0 {
		return named
	}
	shares := make([]float32, len(labels))
	for i, probability := range probabilities {
		shares[i%len(labels)] += probability / float32(words)
	}
	return slices.IndexFunc(shares, func(share float32) bool { return share > 0.5 })
}
