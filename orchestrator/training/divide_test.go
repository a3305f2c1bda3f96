package training_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

func TestOnlyAnExampleTooLongForABatchIsDivided(t *testing.T) {
	soft := func(probabilities []float32, states ...float16.Float16) []aggregation.SoftLabels {
		return []aggregation.SoftLabels{{Probabilities: probabilities, States: states}}
	}
	first := subword.Window{Pieces: make([]int32, 3000), Firsts: []int32{1}}
	second := subword.Window{Pieces: make([]int32, 3000), Firsts: []int32{5, 9}}
	small := subword.Window{Pieces: make([]int32, 3), Firsts: []int32{1}}
	short := network.Example{Words: 2, Pieces: subword.Sentence{first, small}}
	long := network.Example{
		Words: 3, Pieces: subword.Sentence{first, second}, Gold: []network.Gold{{Labels: []int{7, 8, 9}}},
		Soft: soft([]float32{1, 2, 3, 4, 5, 6}, 10, 11, 20, 21, 30, 31, 40, 41),
	}
	want := []network.Example{
		{Words: 1, Pieces: subword.Sentence{first}, Gold: []network.Gold{{Labels: []int{7}}}, Soft: soft([]float32{1, 2}, 10, 11, 20, 21)},
		{Words: 2, Pieces: subword.Sentence{second}, Gold: []network.Gold{{Labels: []int{8, 9}}}, Soft: soft([]float32{3, 4, 5, 6}, 10, 11, 30, 31, 40, 41)},
		short,
	}
	if difference := cmp.Diff(want, training.Divide([]network.Example{long, short})); difference != "" {
		t.Error(difference)
	}
}
