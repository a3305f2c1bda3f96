package dataset

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Unlabeled returns the sentences without their labels.
func Unlabeled(sentences []corpus.Sentence) []corpus.Sentence {
	bare := make([]corpus.Sentence, len(sentences))
	for i, s := range sentences {
		bare[i].Words = s.Words
	}
	return bare
}

// Drawn returns the indices of up to count unlabelled sentences. A smaller sample is the start of a larger one.
func (s Sentences) Drawn(count int, seed uint64) []int {
	return rand.New(rand.NewPCG(seed, 4)).Perm(len(s.Unlabeled))[:min(count, len(s.Unlabeled))]
}

// Indices counts from 0.
func Indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// Pick returns the items at those indices.
func Pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}

// Fold deals the sentences out in turn, and returns the indices of those outside one part and of those in it.
// Copies of a sentence stay together, or each would train the model that is tried on the other.
func Fold(sentences []corpus.Sentence, part, parts int) (rest, held []int) {
	partOf := map[string]int{}
	for i, sentence := range sentences {
		if _, seen := partOf[sentence.Key()]; !seen {
			partOf[sentence.Key()] = len(partOf) % parts
		}
		if partOf[sentence.Key()] == part {
			held = append(held, i)
		} else {
			rest = append(rest, i)
		}
	}
	return rest, held
}

// Without returns the sentences to train on but for one part of each corpus, and the indices of the labelled ones in that part.
func (s Sentences) Without(part, parts int) (lesser Sentences, held []int) {
	most := func(all []corpus.Sentence) []corpus.Sentence {
		if Different(all) < parts {
			return all
		}
		rest, _ := Fold(all, part, parts)
		return Pick(all, rest)
	}
	_, held = Fold(s.Labeled, part, parts)
	lesser = Sentences{Labeled: most(s.Labeled), Unlabeled: most(s.Unlabeled)}
	for _, data := range s.SourceData {
		lesser.SourceData = append(lesser.SourceData, Named{data.Name, most(data.Sentences)})
	}
	return lesser, held
}

// Different counts the sentences without their copies.
func Different(sentences []corpus.Sentence) int {
	keys := map[string]bool{}
	for _, sentence := range sentences {
		keys[sentence.Key()] = true
	}
	return len(keys)
}

// Longest returns the sentence with the most words. There must be one.
func Longest(sentences []corpus.Sentence) corpus.Sentence {
	return slices.MaxFunc(sentences, func(a, b corpus.Sentence) int { return len(a.Words) - len(b.Words) })
}
