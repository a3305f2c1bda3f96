package lesson

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/recipe"
)

func TestBootstrappingChoosesOnAWorkedExample(t *testing.T) {
	a := []corpus.Prediction{
		{Tags: []string{"A", "B"}, Confidences: []float32{0.9, 0.5}},
		{Tags: []string{"A"}, Confidences: []float32{0.8}},
		{Tags: []string{"B", "B", "B"}, Confidences: []float32{0.6, 0.6, 0.6}},
	}
	want := []PseudoLabeled{{Sentence: 1, Tags: a[1].Tags}, {Sentence: 0, Tags: a[0].Tags}}
	if got := mostConfident(a, 2); !cmp.Equal(got, want) {
		t.Errorf("the most confident: %v", got)
	}
	if got := agreedBy(a, []corpus.Prediction{{Tags: []string{"A", "A"}}, a[1], {Tags: a[2].Tags, Heads: []int{0, 1, 1}}}); !cmp.Equal(got, want[:1]) {
		t.Errorf("agreed: %v", got)
	}
}

func TestTheExpectedLessonHasTheLongestSentenceThatMayBeTaught(t *testing.T) {
	var f Finder
	for words := range 20 {
		f.Data.Unlabeled = append(f.Data.Unlabeled, corpus.Sentence{Words: make([]string, 1+words)})
	}
	for f.Seed = range 8 {
		expected, _, _ := f.Expect(recipe.Text{Use: recipe.Informative, Count: 20 / poolFactor}, 1)
		if longest := len(dataset.Longest(expected).Words); longest != 20 || len(expected) != 20/poolFactor {
			t.Errorf("with seed %d, the longest of %d sentences has %d words", f.Seed, len(expected), longest)
		}
	}
}
