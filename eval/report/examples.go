package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
)

// The bounds on what a page quotes, which docs/report.md promises.
const (
	mostExamples = 12
	mostWords    = 40
)

// An example of this many words says something, and fits across the page.
const shortExample, longTagged, longTree = 5, 25, 14

// leastLead is how far one source's weight must be ahead of the others' for a word to take its colour.
const leastLead = 0.005

type example struct {
	Number    int // in the held-out file, from 1
	Direction direction
	Mistakes  int
	Omitted   int // words at the end
	Phrases   []examplePhrase
	Tree      *tree // in place of Phrases
}

type examplePhrase struct {
	Direction direction
	Words     []exampleWord
}

type exampleWord struct {
	Text, Tooltip string
	// Predicted and Gold are empty in a tree, whose arcs carry them.
	Predicted, Gold string
	Wrong           bool
	Source          int // the most trusted, or -1
	Weights         []float64
}

func newExample(number int, words []string, draw func(word int) exampleWord) example {
	e := example{Number: number, Direction: sentenceDirection(words)}
	for _, p := range phrasesOf(words, e.Direction) {
		drawn := examplePhrase{Direction: p.direction}
		for word := p.start; word < p.end; word++ {
			drawn.Words = append(drawn.Words, draw(word))
		}
		e.Phrases = append(e.Phrases, drawn)
	}
	return e
}

func (r Run) examples() (examples []example) {
	for _, i := range r.chooseExamples() {
		words := r.HeldOut[i].Words[:min(mostWords, len(r.HeldOut[i].Words))]
		e := newExample(i+1, words, func(word int) exampleWord { return r.exampleWord(i, word) })
		e.Mistakes, e.Omitted = r.mistakesIn(i), len(r.HeldOut[i].Words)-len(words)
		if r.Task == corpus.Dep {
			e.Tree, e.Phrases = newTree(e, r.HeldOut[i], r.shown()[i]), nil
		}
		examples = append(examples, e)
	}
	return examples
}

// chooseExamples takes sentences with and without mistakes in turn, each kind from all over the file.
func (r Run) chooseExamples() (chosen []int) {
	var all, suitable, right, wrong []int
	for i, sentence := range r.HeldOut {
		all = append(all, i)
		if r.suits(sentence) {
			suitable = append(suitable, i)
		}
	}
	if len(suitable) < mostExamples/2 {
		suitable = all
	}
	for _, i := range suitable {
		if r.mistakesIn(i) == 0 {
			right = append(right, i)
		} else {
			wrong = append(wrong, i)
		}
	}
	wrong = spread(wrong, max(mostExamples/2, mostExamples-len(right)))
	right = spread(right, mostExamples-len(wrong))
	for turn := range mostExamples {
		for _, kind := range [][]int{right, wrong} {
			if turn < len(kind) {
				chosen = append(chosen, kind[turn])
			}
		}
	}
	return chosen
}

func (r Run) suits(sentence corpus.Sentence) bool {
	longest := longTagged
	if r.Task == corpus.Dep {
		longest = longTree
	}
	return len(sentence.Words) >= shortExample && len(sentence.Words) <= longest && (r.Task != corpus.NER || len(corpus.Spans(sentence.Tags)) > 0)
}

// spread returns at most limit items, evenly spaced from the first to the last.
func spread[T any](items []T, limit int) (taken []T) {
	if len(items) <= limit {
		return items
	}
	for i := range limit {
		taken = append(taken, items[i*(len(items)-1)/max(limit-1, 1)])
	}
	return taken
}

func (r Run) mistakesIn(sentence int) (mistakes int) {
	gold, predicted := r.HeldOut[sentence], r.shown()[sentence]
	for word := range gold.Words {
		if !r.isRight(gold, predicted, word) {
			mistakes++
		}
	}
	return mistakes
}

func (r Run) exampleWord(sentence, word int) exampleWord {
	gold, predicted := r.HeldOut[sentence], r.shown()[sentence]
	w := exampleWord{Text: clip(gold.Words[word], longestLabel), Wrong: !r.isRight(gold, predicted, word), Weights: r.trustIn(sentence, word)}
	w.Source = mostTrusted(w.Weights)
	if r.Task != corpus.Dep {
		w.Predicted, w.Gold = predicted.Tags[word], gold.Tags[word]
	}
	lines := []string{"gold " + isolate(gold.Tags[word]) + ", predicted " + isolate(predicted.Tags[word])}
	for k, weight := range w.Weights {
		line := fmt.Sprintf("%.2f %s", weight, isolate(r.Sources[k].Name))
		if own := r.Sources[k].Predictions; own != nil {
			line += " says " + isolate(own[sentence].Tags[word])
		}
		lines = append(lines, line)
	}
	w.Tooltip = strings.Join(lines, "\n")
	return w
}

// mostTrusted returns -1 for a tie.
func mostTrusted(weights []float64) int {
	ranked := slices.Sorted(slices.Values(weights))
	last := len(ranked) - 1
	if last < 0 || last > 0 && ranked[last]-ranked[last-1] < leastLead {
		return -1
	}
	return slices.Index(weights, ranked[last])
}
