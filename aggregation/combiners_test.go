package aggregation_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

func TestTheFixedCombinersOnAWorkedExample(t *testing.T) {
	// In the order A B C, the sources say (.5 .4 .1), (.45 .4 .15) and (0 .3 .7).
	sources := map[string][]float32{"A B C": {0.5, 0.4, 0.1}, "B A C": {0.4, 0.45, 0.15}, "C B A": {0.7, 0.3, 0}}
	for level, want := range map[aggregation.Level][]float32{
		aggregation.Uniform: {0.95 / 3, 1.1 / 3, 0.95 / 3},
		aggregation.Max:     {0, 0.3, 0.7},
		aggregation.Vote:    {2.0 / 3, 0, 1.0 / 3},
	} {
		view, inputs := oneWord(corpus.POS, "A B C", level, sources)
		got := runtimetest.Function(t, view.Forward(nil).Distribution)(inputs)[0]
		if difference := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3)); difference != "" {
			t.Errorf("%s: %s", level, difference)
		}
	}
}

func TestATiedVoteGoesToTheHigherMean(t *testing.T) {
	view, inputs := oneWord(corpus.POS, "A B", aggregation.Vote, map[string][]float32{"A B": {0.6, 0.4}, "B A": {0.9, 0.1}})
	if got := runtimetest.Function(t, view.Forward(nil).Distribution)(inputs)[0]; got[1] <= got[0] {
		t.Errorf("got %v", got)
	}
}

func TestTheSourceLanguageNearestTheTargetWeighsMost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	// A language is noise around a blend of three axes.
	language := func(axes ...float32) graphs.Tensor {
		vectors := graphs.Normal(random, 0.5, 300, 16)
		for i := range vectors.Floats() {
			if i%16 < len(axes) {
				vectors.Floats()[i] += 4 * axes[i%16]
			}
		}
		return vectors
	}
	sources := []graphs.Tensor{language(1, 0, 0), language(0, 1, 0), language(0, 0, 1)}
	weights, err := aggregation.Similarity(t.Context(), sources, language(0.3, 0.6, 0.1), random, runtime.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	if total := weights[0] + weights[1] + weights[2]; weights[1] <= weights[0] || weights[0] <= weights[2] || total < 0.999 || total > 1.001 {
		t.Errorf("weights %v", weights)
	}
}
