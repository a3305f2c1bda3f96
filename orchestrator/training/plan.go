package training

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
)

// maxBatchPieces bounds a step's memory when many sentences are long.
const maxBatchPieces = 4096

// Step is one batch of a plan.
type Step struct {
	Examples []int
	Labeled  bool
	// Epoch counts from 1.
	Epoch int
	// Refining marks the steps after the last epoch, which have no consensus.
	Refining bool
}

// Plan lists the steps of a run. It depends only on the examples' sizes and the settings.
// With no epochs it has the refining steps alone. Mu must be below 1 if there are unlabelled examples.
func Plan(examples []network.Example, given settings.Steps, multiView settings.MultiView) []Step {
	random := rand.New(rand.NewPCG(given.Seed, 1))
	sizes := network.Sizes(examples)
	var labeled, borrowed, unlabeled []int
	for index, example := range examples {
		switch {
		case example.Gold == nil:
			unlabeled = append(unlabeled, index)
		case example.Borrowed:
			borrowed = append(borrowed, index)
		default:
			labeled = append(labeled, index)
		}
	}
	pass := func(indices []int) [][]int {
		order := slices.Clone(indices)
		random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		// Even sizes: 50 sentences in batches of 16 would leave a noisy batch of two.
		size := ceilDiv(len(order), ceilDiv(len(order), given.BatchSize))
		return subword.Split(order, sizes, size, maxBatchPieces)
	}

	var waiting [][]int // the rest of a pass over the labelled sentences
	nextLabeled := func() (batch []int) {
		if len(waiting) == 0 {
			waiting = pass(labeled)
		}
		batch, waiting = waiting[0], waiting[1:]
		return batch
	}

	var steps []Step
	for epoch := 1; epoch <= given.Epochs; epoch++ {
		if len(unlabeled) == 0 {
			for _, batch := range pass(slices.Concat(labeled, borrowed)) {
				steps = append(steps, Step{Examples: batch, Labeled: true, Epoch: epoch})
			}
			continue
		}
		batches := pass(unlabeled)
		if len(borrowed) > 0 {
			batches = append(batches, pass(borrowed)...)
			random.Shuffle(len(batches), func(a, b int) { batches[a], batches[b] = batches[b], batches[a] })
		}
		for _, batch := range batches {
			for len(labeled) > 0 && random.Float64() < multiView.Mu {
				steps = append(steps, Step{Examples: nextLabeled(), Labeled: true, Epoch: epoch})
			}
			steps = append(steps, Step{Examples: batch, Labeled: examples[batch[0]].Borrowed, Epoch: epoch})
		}
	}
	if len(labeled) > 0 && (len(labeled) < len(examples) || given.Epochs == 0) {
		for range multiView.RefineSteps {
			steps = append(steps, Step{Examples: nextLabeled(), Labeled: true, Epoch: max(given.Epochs, 1), Refining: true})
		}
	}
	return steps
}

// schedule returns each step's share of the peak learning rates. The refining steps warm
// up and decay anew: at the tail of the first decay they would change nothing.
func schedule(steps []Step) []float64 {
	refining := len(slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !step.Refining }))
	var shares []float64
	for _, length := range []int{len(steps) - refining, refining} {
		for step := range length {
			shares = append(shares, graphs.Schedule{Warmup: length / 10, Steps: length}.At(step))
		}
	}
	return shares
}

// DefaultEpochs are the passes over a text that is not small.
const DefaultEpochs = 3

// DefaultEpochsFor returns those, or for a small text as many more as make 150 steps.
func DefaultEpochsFor(sentences, batchSize int) int {
	return max(DefaultEpochs, EpochsFor(150, sentences, batchSize))
}

// EpochsFor returns how many epochs over that many sentences it takes to make the given steps.
func EpochsFor(steps, sentences, batchSize int) int {
	return ceilDiv(steps, ceilDiv(sentences, batchSize))
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }
