// Package tagging owns tasks, labelled sentences and the schemes of their tags.
package tagging

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Task is what a model predicts for each word.
type Task string

// The tasks.
const (
	NER Task = "ner"
	POS Task = "pos"
	Dep Task = "dep"
	// UD is Dep, or without trees POS, together with each word's Morphology.
	UD Task = "ud"
)

// Tasks are in the order that files list their labels in.
var Tasks = []Task{POS, NER, Dep}

// Sentence is a sequence of words, with a tag for each if it is labelled.
type Sentence struct {
	Words []string
	Tags  []string // nil when unlabelled; entity tags are always IOB2; relations for Dep
	Heads []int    // nil unless read for Dep; 0 is the root, and words count from 1
	Line  int      // the line of the first word, from 1

	Wording    *Wording     `json:"-"`          // nil unless it is from a treebank
	Morphology []Morphology `json:",omitempty"` // nil unless read for UD
}

// Key is equal for two sentences exactly when their words are, once composed (NFC) as models see them.
func (s Sentence) Key() string { return norm.NFC.String(strings.Join(s.Words, "\n")) }

// Prediction is a tag for each word of a sentence and, optionally, its probability.
type Prediction struct {
	Tags        []string  // relations for Dep
	Heads       []int     // for Dep only; 0 is the root, and words count from 1
	Confidences []float32 // for Dep, the head's probability times the relation's

	Morphology []Morphology `json:",omitempty"` // from a model for UD
}

// WrittenHeads spells the heads, with open for one that is undecided.
func (p Prediction) WrittenHeads(open string) []string {
	written := make([]string, len(p.Heads))
	for i, head := range p.Heads {
		written[i] = strconv.Itoa(head)
		if head == OpenHead {
			written[i] = open
		}
	}
	return written
}

// OtherPOS matches the usual spelling of tags outside the universal set: NNP, Prep, PRP$.
var OtherPOS = regexp.MustCompile(`^[A-Z][A-Za-z0-9$_:+.-]*$`)

// IsNumber reports whether text is only digits.
func IsNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// Majority counts the votes for a claim, less those against it.
type Majority int

func (m *Majority) Vote(yes bool) {
	if yes {
		*m++
	} else {
		*m--
	}
}

func (m Majority) Holds() bool { return m > 0 }

// Share returns the part of the items that pass a test. With no items, it is neither above nor below any bound.
func Share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(len(items))
}

// CommonestFirst ranks the keys by their counts.
func CommonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
