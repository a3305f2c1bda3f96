package method

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/training"
)

func said(tags string, heads ...int) []corpus.Prediction {
	return []corpus.Prediction{{Tags: strings.Fields(tags), Heads: heads}}
}

func TestTheOraclesOnAWorkedExample(t *testing.T) {
	gold := []corpus.Sentence{{Words: strings.Fields("a b c d"), Tags: strings.Fields("A B C D"), Heads: []int{0, 1, 1, 1}}}
	sources := [][]corpus.Prediction{said("A X X X"), said("X B C X")}
	if got := bestSource(corpus.POS, gold, sources, nil); !cmp.Equal(got, sources[1]) {
		t.Errorf("the best source: %v", got)
	}
	if got := anyRight(corpus.POS, gold, sources, said("Y Y Y Y")); !cmp.Equal(got, said("A B C Y")) {
		t.Errorf("tags: %v", got)
	}
	// A right relation counts only with the right head.
	sources = [][]corpus.Prediction{said("A X C D", 0, 1, 2, 2), said("X B:sub X D", 0, 1, 1, 3)}
	if got := anyRight(corpus.Dep, gold, sources, said("Y Y Y Y", 2, 0, 2, 2)); !cmp.Equal(got, said("A B:sub X Y", 0, 1, 1, 2)) {
		t.Errorf("trees: %v", got)
	}
}

func TestBootstrappingChoosesOnAWorkedExample(t *testing.T) {
	a := []corpus.Prediction{
		{Tags: []string{"A", "B"}, Confidences: []float32{0.9, 0.5}},
		{Tags: []string{"A"}, Confidences: []float32{0.8}},
		{Tags: []string{"B", "B", "B"}, Confidences: []float32{0.6, 0.6, 0.6}},
	}
	want := []training.PseudoLabeled{{Sentence: 1, Tags: a[1].Tags}, {Sentence: 0, Tags: a[0].Tags}}
	if got := mostConfident(a, 2); !cmp.Equal(got, want) {
		t.Errorf("the most confident: %v", got)
	}
	if got := agreedBy(a, []corpus.Prediction{{Tags: []string{"A", "A"}}, a[1], {Tags: a[2].Tags, Heads: []int{0, 1, 1}}}); !cmp.Equal(got, want[:1]) {
		t.Errorf("agreed: %v", got)
	}
}
