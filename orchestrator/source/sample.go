package source

import (
	"bytes"
	"slices"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/store"
)

// sampleWords holds several hundred entity words in news text.
const sampleWords = 5000

// sample keeps the sentences with the lowest keys, as few as have sampleWords words.
// That is a random choice which depends on neither the order nor the repeats of a text.
type sample struct {
	drawn          []drawn // by key
	words, offered int
}

type drawn struct {
	key   store.Key
	words []string
}

func (s *sample) offer(key store.Key, words []string) {
	s.offered += len(words)
	at, seen := slices.BinarySearchFunc(s.drawn, key, func(d drawn, key store.Key) int { return bytes.Compare(d.key[:], key[:]) })
	if seen || at == len(s.drawn) && s.words >= sampleWords {
		return
	}
	s.drawn, s.words = slices.Insert(s.drawn, at, drawn{key, dataset.CloneWords(words)}), s.words+len(words)
	for last := len(s.drawn) - 1; s.words-len(s.drawn[last].words) >= sampleWords; last-- {
		s.drawn, s.words = s.drawn[:last], s.words-len(s.drawn[last].words)
	}
}

func (s *sample) sentences() [][]string {
	sentences := make([][]string, len(s.drawn))
	for i, d := range s.drawn {
		sentences[i] = d.words
	}
	return sentences
}
