package ud

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Grammar holds the tree of one sentence to some rules. It chooses only among answers that
// have some probability, so a label that is settled stays. The zero value has no rule.
type Grammar struct {
	rules Rules
	words []corpus.Morphology
}

// For returns the grammar of a sentence whose words have these tags and features.
func (r Rules) For(words []corpus.Morphology) Grammar { return Grammar{r, words} }

const (
	// lastResort scales the probability of a head that the rules forbid.
	lastResort = 1e-12
	// triedHeads bounds the search for one whose arc crosses no other.
	triedHeads = 32
)

// Heads returns the likeliest within the rules, for probabilities [words, 1 + words]. bestTree gives the likeliest of all.
func (g Grammar) Heads(probabilities []float32, bestTree func([]float32) []int) []int {
	r, words := g.rules, g.words
	t, width := tree{words: words}, 1+len(words)
	if slices.Contains(r, punctuationIsLeaf) {
		probabilities = slices.Clone(probabilities)
		for at := range probabilities {
			if head := at % width; head > 0 && t.isPunctuation(head-1) {
				probabilities[at] *= lastResort
			}
		}
	}
	t.heads = bestTree(probabilities)
	for word := 0; word < len(words) && slices.Contains(r, punctuationIsProjective); word++ {
		if t.heads[word] > 0 && rules[punctuationIsProjective](t, word) && !slices.Contains(t.heads, word+1) { // a leaf can hang anywhere
			t.rehang(word, probabilities[word*width:][:width])
		}
	}
	return t.heads
}

func (t tree) rehang(word int, probabilities []float32) {
	for _, head := range likeliestFirst(probabilities)[:min(len(probabilities), triedHeads)] {
		if head > 0 && head != word+1 && probabilities[head] > 0 && !t.isPunctuation(head-1) && !t.crosses(word, head) {
			t.heads[word] = head
			return
		}
	}
}

// Relations returns the probabilities [words, labels] without those of relations that the rules forbid. The surest
// words choose first. A word for which nothing is allowed keeps all.
func (g Grammar) Relations(heads []int, labels []string, probabilities []float32) []float32 {
	r, words := g.rules, g.words
	if len(r) == 0 {
		return probabilities
	}
	t, allowed := newTree(words, heads, make([]string, len(words))), slices.Clone(probabilities)
	sureness := make([]float32, len(words))
	for word := range words {
		sureness[word] = slices.Max(allowed[word*len(labels):][:len(labels)])
	}
	for _, word := range likeliestFirst(sureness) {
		row := allowed[word*len(labels):][:len(labels)]
		ranked := likeliestFirst(row)
		first := slices.IndexFunc(ranked, func(label int) bool {
			t.relations[word] = labels[label]
			return row[label] > 0 && (t.base(word) == "root") == (heads[word] == 0) && !r.forbid(t, word)
		})
		first = max(first, 0)
		for _, label := range ranked[:first] {
			if heads[word] > 0 {
				row[label] = 0
			}
		}
		t.relations[word] = labels[ranked[first]]
	}
	return allowed
}

// forbid passes over any rule that it doesn't know, and those about heads.
func (r Rules) forbid(t tree, word int) bool {
	return slices.ContainsFunc(r, func(name string) bool {
		return name != punctuationIsLeaf && name != punctuationIsProjective && rules[name] != nil && rules[name](t, word)
	})
}

func likeliestFirst(probabilities []float32) []int {
	order := make([]int, len(probabilities))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(probabilities[b], probabilities[a]) })
	return order
}
