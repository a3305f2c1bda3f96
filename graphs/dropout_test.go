package graphs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/runtimetest"
)

const dropRate = 0.25

// masks returns the masks of two sites at a step.
func masks(t *testing.T, seed uint64, step int) [][]float32 {
	dropout := graphs.NewDropout(seed, 64)
	ones := graphs.Input("x", graphs.Float32, graphs.Free("a"), graphs.Fixed(20), graphs.Free("b")).Shift(1)
	run := runtimetest.Function(t, dropout.Apply(ones, dropRate), dropout.Apply(ones, dropRate))
	inputs := graphs.Tensors{"x": graphs.Zeros(30, 20, 50)}
	dropout.Feed(inputs, step)
	return run(inputs)
}

func share(count int, holds func(i int) bool) float64 {
	found := 0
	for i := range count {
		if holds(i) {
			found++
		}
	}
	return float64(found) / float64(count)
}

func TestDropoutDropsAtItsRateAndKeepsTheMean(t *testing.T) {
	mask := masks(t, 1, 0)[0]
	if got := share(len(mask), func(i int) bool { return mask[i] == 0 }); math.Abs(got-dropRate) > 0.01 {
		t.Errorf("dropped %.3f", got)
	}
	if slices.ContainsFunc(mask, func(m float32) bool { return m != 0 && m != 1/(1-dropRate) }) {
		t.Error("a kept element is not scaled by 1/(1−rate)")
	}
}

func TestDropoutIsAFunctionOfSeedStepAndSite(t *testing.T) {
	both := masks(t, 1, 7)
	mask := both[0]
	if !slices.Equal(mask, masks(t, 1, 7)[0]) {
		t.Error("a new session gives another mask for the same seed and step")
	}
	others := map[string][]float32{"site": both[1], "step": masks(t, 1, 8)[0], "seed": masks(t, 2, 7)[0], "row": mask[50:]}
	for changed, other := range others {
		got := share(len(other), func(i int) bool { return mask[i] == 0 && other[i] == 0 })
		if math.Abs(got-dropRate*dropRate) > 0.01 {
			t.Errorf("another %s: %.3f dropped in both, so the masks are not independent", changed, got)
		}
	}
}
