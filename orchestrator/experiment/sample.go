package experiment

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// text is some sentences, with a digest of their words and labels. The zero text has none.
type text struct {
	sentences []corpus.Sentence
	digest    string
}

func newText(sentences []corpus.Sentence) text {
	if len(sentences) == 0 {
		return text{}
	}
	hash := sha256.New()
	lines := json.NewEncoder(hash)
	for _, s := range sentences {
		_ = lines.Encode(struct { // strings and integers always encode
			Words      []string            `json:"tokens"`
			Tags       []string            `json:"tags,omitempty"`
			Heads      []int               `json:"heads,omitempty"`
			Morphology []corpus.Morphology `json:"morphology,omitempty"`
		}{s.Words, s.Tags, s.Heads, s.Morphology})
	}
	return text{sentences, fmt.Sprintf("%d sentences, sha256:%x", len(sentences), hash.Sum(nil))}
}

// The streams of random numbers that order a corpus.
const (
	labeledStream = iota + 1
	unlabeledStream
)

// draw returns the indices of a seeded sample. A smaller sample is the start of a larger one.
func draw(sentences int, wanted size, seed, stream uint64, excluded []int) []int {
	left := map[int]bool{}
	for _, index := range excluded {
		left[index] = true
	}
	order := slices.DeleteFunc(rand.New(rand.NewPCG(seed, stream)).Perm(sentences), func(index int) bool { return left[index] })
	if wanted == all {
		return order
	}
	return order[:min(int(wanted), len(order))]
}

// corpora are the sentences of one language.
type corpora struct {
	train, unlabeled []corpus.Sentence
	dev, test        text
	// labels are all the tags of train.
	labels []string
	drawn  map[split]text
}

type split struct {
	sample             uint64
	labeled, unlabeled size
	stream             uint64
}

func (c *corpora) labeledSample(wanted size, sample uint64) text {
	key := split{sample: sample, labeled: wanted, stream: labeledStream}
	if _, found := c.drawn[key]; !found {
		c.drawn[key] = newText(dataset.Pick(c.train, draw(len(c.train), wanted, sample, labeledStream, nil)))
	}
	return c.drawn[key]
}

// unlabeledSample is of the language's unlabelled file, or else of what the labelled sample leaves of train.
// Its order is the same for every sample, so that they share nearly all their soft labels.
func (c *corpora) unlabeledSample(wanted, labeled size, sample uint64) text {
	key := split{sample, labeled, wanted, unlabeledStream}
	if _, found := c.drawn[key]; !found {
		pool, taken := c.unlabeled, []int(nil)
		if pool == nil {
			pool, taken = c.train, draw(len(c.train), labeled, sample, labeledStream, nil)
		}
		sentences := dataset.Pick(pool, draw(len(pool), wanted, 0, unlabeledStream, taken))
		c.drawn[key] = newText(dataset.Unlabeled(sentences))
	}
	return c.drawn[key]
}
