package experiment

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func TestSamplesAreNestedAndLeaveTheRestUnlabelled(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	words := func(t text) (words []string) {
		for _, s := range t.sentences {
			words = append(words, s.Words[0])
		}
		return words
	}
	for range 100 {
		c := &corpora{drawn: map[split]text{}}
		for i := range 2 + random.IntN(60) {
			c.train = append(c.train, corpus.Sentence{Words: []string{fmt.Sprintf("%02d", i)}, Tags: []string{"X"}})
		}
		more, sample := 1+random.IntN(len(c.train)-1), random.Uint64()
		fewer, rest := random.IntN(more), c.unlabeledSample(all, size(more), sample)
		labeled := words(c.labeledSample(size(more), sample))
		if len(labeled) != more || !slices.Equal(words(c.labeledSample(size(fewer), sample)), labeled[:fewer]) ||
			!slices.Equal(words(c.unlabeledSample(1, size(more), sample)), words(rest)[:1]) || rest.sentences[0].Tags != nil ||
			!slices.Equal(slices.Sorted(slices.Values(append(labeled, words(rest)...))), words(newText(c.train))) {
			t.Fatalf("%d and %d of %d: %v, and unlabelled %v", fewer, more, len(c.train), labeled, words(rest))
		}
	}
}

func TestShardsDealOutEveryRunOnce(t *testing.T) {
	var runs []*run
	for i := range 30 {
		runs = append(runs, &run{key: fmt.Sprint(i % 11)})
	}
	for count := 1; count < 14; count++ {
		for first := range 2 {
			var dealt []*run
			for index := first; index < first+count; index++ {
				dealt = append(dealt, share(runs, orchestrator.Shard{Index: index, Count: count})...)
			}
			if len(dealt) != 11 || len(unique(dealt)) != 11 {
				t.Errorf("%d shards from %d got %d runs", count, first, len(dealt))
			}
		}
	}
}
