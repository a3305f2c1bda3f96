package task_test

import (
	"slices"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
)

// Padded to the longest, the 16 sentences would have 16 · 1,201² scores.
func TestShortSentencesShareOneRowBesideALongOne(t *testing.T) {
	words := append(slices.Repeat([]int{30}, 15), 1200)
	inputs := graphs.Tensors{}
	task.NewLayout(words).Feed(inputs)
	if dims := inputs["parser.grid"].Dims; !slices.Equal(dims, []int{2, 1201}) {
		t.Errorf("the grid is %v", dims)
	}
}

func TestCutUndoesSpread(t *testing.T) {
	words, next := []int{2, 9, 1, 3, 4}, float32(0)
	tables := make([][]float32, len(words))
	for i, count := range words {
		for range count * (1 + count) {
			next++
			tables[i] = append(tables[i], next)
		}
	}
	layout := task.NewLayout(words)
	spread := layout.Spread(tables)
	for i, want := range tables {
		if got := layout.Cut(spread, i); !slices.Equal(got, want) {
			t.Errorf("sentence %d: got %v, want %v", i, got, want)
		}
	}
}
