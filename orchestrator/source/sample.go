package source

import (
	"bytes"
	"slices"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/store"
)

const (
	// sampleWords tell a source's distance to within about a third.
	sampleWords = 400
	// The check reads its sample twice, and float32 takes at least twice as long as int8.
	// So it saves more than it costs on a text of three times the sample.
	fewestWordsToCheck = 3 * sampleWords
	// sentenceWords is the most that a sentence gives to the sample, which one long one would fill.
	sentenceWords = 64
)

// sample keeps the sentences with the lowest keys, as few as have fewestWordsToCheck words.
// That is a random choice which depends on neither the order nor the repeats of a text.
type sample struct {
	drawn []drawn // by key
	words int
}

type drawn struct {
	key   store.Key
	words []string
}

func (s *sample) offer(key store.Key, words []string) {
	at, seen := slices.BinarySearchFunc(s.drawn, key, func(d drawn, key store.Key) int { return bytes.Compare(d.key[:], key[:]) })
	if seen || at == len(s.drawn) && s.isWorthChecking() {
		return
	}
	words = words[:min(len(words), sentenceWords)]
	s.drawn = slices.Insert(s.drawn, at, drawn{key, dataset.CloneWords(words)})
	s.words += len(words)
	for last := len(s.drawn) - 1; s.words-len(s.drawn[last].words) >= fewestWordsToCheck; last-- {
		s.words -= len(s.drawn[last].words)
		s.drawn = s.drawn[:last]
	}
}

func (s *sample) isWorthChecking() bool { return s.words >= fewestWordsToCheck }

// sentences returns those that the check reads.
func (s *sample) sentences() (sentences [][]string) {
	words := 0
	for _, d := range s.drawn {
		if words >= sampleWords {
			break
		}
		sentences = append(sentences, d.words)
		words += len(d.words)
	}
	return sentences
}
