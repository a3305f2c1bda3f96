package eval

import (
	"fmt"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// Columns are the shares of gold words that have each of a treebank's further columns right, in percent and as the
// CoNLL 2018 scorer counts. One is nil if either side lacks it.
type Columns struct {
	UPOS     *float64 `json:"upos,omitempty"`
	XPOS     *float64 `json:"xpos,omitempty"`
	Features *float64 `json:"ufeats,omitempty"`
	Lemmas   *float64 `json:"lemmas,omitempty"`
}

// ScoreColumns returns nil if there is no column to score.
func ScoreColumns(gold []corpus.Sentence, predictions []corpus.Prediction) *Columns {
	share := func(cell func(corpus.Morphology) string, agree func(gold, said string) bool) *float64 {
		right, words, isFilled := 0, 0, false
		for i, prediction := range predictions {
			for word := range min(len(prediction.Morphology), len(gold[i].Morphology)) {
				wanted, said := cell(gold[i].Morphology[word]), cell(prediction.Morphology[word])
				words, isFilled = words+1, isFilled || corpus.IsFilled(wanted) && said != ""
				if agree(wanted, said) {
					right++
				}
			}
		}
		if !isFilled {
			return nil
		}
		return new(100 * float64(right) / float64(words))
	}
	same := func(gold, said string) bool { return gold == said }
	c := Columns{
		UPOS:     share(func(m corpus.Morphology) string { return m.UPOS }, same),
		XPOS:     share(func(m corpus.Morphology) string { return m.XPOS }, same),
		Features: share(func(m corpus.Morphology) string { return m.Features }, func(gold, said string) bool { return universalFeatures(gold) == universalFeatures(said) }),
		Lemmas:   share(func(m corpus.Morphology) string { return m.Lemma }, func(gold, said string) bool { return gold == said || gold == corpus.Empty }),
	}
	if c == (Columns{}) {
		return nil
	}
	return &c
}

// Lowest returns the least of the scores, which for none at all is 100.
func (c *Columns) Lowest() float64 {
	lowest := 100.0
	for _, score := range c.all() {
		if score != nil {
			lowest = min(lowest, *score)
		}
	}
	return lowest
}

func (c *Columns) all() []*float64 {
	if c == nil {
		return nil
	}
	return []*float64{c.UPOS, c.XPOS, c.Features, c.Lemmas}
}

func (c *Columns) String() string {
	var parts []string
	for i, score := range c.all() {
		if score != nil {
			parts = append(parts, fmt.Sprintf("%s %.2f", []string{"UPOS", "XPOS", "features", "lemmas"}[i], *score))
		}
	}
	return strings.Join(parts, ", ")
}
