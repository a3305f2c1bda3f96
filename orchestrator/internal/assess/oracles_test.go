package assess

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
)

func said(tags string, heads ...int) []corpus.Prediction {
	return []corpus.Prediction{{Tags: strings.Fields(tags), Heads: heads}}
}

func TestTheOraclesOnAWorkedExample(t *testing.T) {
	gold := []corpus.Sentence{{Words: strings.Fields("a b c d"), Tags: strings.Fields("A B C D"), Heads: []int{0, 1, 1, 1}}}
	sources := [][]corpus.Prediction{said("A X X X"), said("X B C X")}
	if got := bestSource(corpus.POS, gold, sources); !cmp.Equal(got, sources[1]) {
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
