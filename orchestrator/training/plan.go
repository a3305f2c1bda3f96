package training

import (
	"math/rand/v2"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/orchestrator/network"
)

// maxBatchPieces bounds a step's memory when many sentences are long.
const maxBatchPieces = 4096

// Step is one batch of a plan.
type Step struct {
	Examples []int
	Labeled  bool
	// Epoch counts from 1.
	Epoch int
}

// Plan lists the steps of a run. It depends only on the examples' sizes and the settings.
// mu must be below 1 if there are unlabelled examples.
func Plan(examples []network.Example, settings Settings, mu float64) []Step {
	random := rand.New(rand.NewPCG(settings.Seed, 1))
	pieces := network.Pieces(examples)
	var labeled, unlabeled []int
	for index, example := range examples {
		if example.Gold != nil {
			labeled = append(labeled, index)
		} else {
			unlabeled = append(unlabeled, index)
		}
	}
	pass := func(indices []int) [][]int {
		order := append([]int(nil), indices...)
		random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		// Even sizes: 50 sentences in batches of 16 would leave a noisy batch of two.
		size := ceilDiv(len(order), ceilDiv(len(order), settings.BatchSize))
		return subword.Split(order, pieces, size, maxBatchPieces)
	}

	var steps []Step
	var waiting [][]int // the rest of a pass over the labelled sentences
	for epoch := 1; epoch <= settings.Epochs; epoch++ {
		if len(unlabeled) == 0 {
			for _, batch := range pass(labeled) {
				steps = append(steps, Step{batch, true, epoch})
			}
			continue
		}
		for _, batch := range pass(unlabeled) {
			for len(labeled) > 0 && random.Float64() < mu {
				if len(waiting) == 0 {
					waiting = pass(labeled)
				}
				steps, waiting = append(steps, Step{waiting[0], true, epoch}), waiting[1:]
			}
			steps = append(steps, Step{batch, false, epoch})
		}
	}
	return steps
}

// EpochsFor returns how many epochs over that many sentences it takes to make the given steps.
func EpochsFor(steps, sentences, batchSize int) int {
	return ceilDiv(steps, ceilDiv(sentences, batchSize))
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }
