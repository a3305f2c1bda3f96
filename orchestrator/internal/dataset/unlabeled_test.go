package dataset

import (
	"slices"
	"strconv"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/store"
)

func draw(seed, size int, offered []int) (drawn []int) {
	sample := lottery{size: size, seed: strconv.Itoa(seed), held: map[store.Key]bool{}}
	for _, number := range offered {
		words := []string{strconv.Itoa(number)}
		sample.offer(words, func() corpus.Record { return corpus.Record{Words: words} })
	}
	for _, sentence := range sample.records() {
		number, _ := strconv.Atoi(sentence.Words[0])
		drawn = append(drawn, number)
	}
	return drawn
}

func TestTheSampleIsEvenAndIgnoresOrderAndRepeats(t *testing.T) {
	numbers, times := make([]int, 20), make([]int, 20)
	for i := range numbers {
		numbers[i] = i
	}
	backwards := slices.Clone(numbers)
	slices.Reverse(backwards)
	for seed := range 1000 {
		drawn := draw(seed, 5, numbers)
		if again := draw(seed, 5, slices.Concat(backwards, []int{3, 3, 3}, numbers)); len(drawn) != 5 || !slices.Equal(drawn, again) {
			t.Fatalf("seed %d: %v, and from the same sentences %v", seed, drawn, again)
		}
		for _, number := range drawn {
			times[number]++
		}
	}
	// Each count is binomial, with mean 250 and deviation 14.
	if slices.Min(times) < 200 || slices.Max(times) > 300 {
		t.Errorf("times drawn: %v", times)
	}
}
