package training

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/network"
)

// maxBatchPieces bounds a step's memory when many sentences are long.
const maxBatchPieces = 4096

// Step is one batch of a plan.
type Step struct {
	Examples []int
	Labeled  bool
	// Stage is an index into the run's, and Epoch counts from 1.
	Stage, Epoch int
}

// dealer cuts the examples of each kind into batches.
type dealer struct {
	random                       *rand.Rand
	sizes                        []int
	batchSize                    int
	labeled, borrowed, unlabeled []int
	waiting                      [][]int // the rest of a pass over the labelled examples
}

// Plan lists the steps of the stages. It depends only on the examples' sizes and the settings.
func (r Run) Plan() (steps []Step) {
	d := dealer{random: rand.New(rand.NewPCG(r.Settings.Seed, 1)), sizes: network.Sizes(r.Examples), batchSize: r.Settings.BatchSize}
	for index, example := range r.Examples {
		switch {
		case example.Gold == nil:
			d.unlabeled = append(d.unlabeled, index)
		case example.Borrowed:
			d.borrowed = append(d.borrowed, index)
		default:
			d.labeled = append(d.labeled, index)
		}
	}
	epoch := 0
	for index, stage := range r.Stages {
		add := func(batch []int) {
			steps = append(steps, Step{Examples: batch, Labeled: r.Examples[batch[0]].Gold != nil, Stage: index, Epoch: max(epoch, 1)})
		}
		for range stage.Epochs {
			epoch++
			if stage.Text.Use.IsTaught() {
				d.mixedPass(stage.Mu, add)
				continue
			}
			for _, batch := range d.pass(slices.Concat(d.labeled, d.borrowed)) {
				add(batch)
			}
		}
		end := len(steps) + stage.Steps
		for len(steps) < end && !stage.Text.Use.IsTaught() {
			add(d.nextLabeled())
		}
		for len(steps) < end && len(d.unlabeled) > 0 {
			epoch++
			d.mixedPass(stage.Mu, add)
		}
		steps = steps[:min(len(steps), end)]
	}
	return steps
}

// mixedPass goes through the unlabelled examples. With the chance mu, which is below 1, a step takes labelled ones instead.
func (d *dealer) mixedPass(mu float64, add func(batch []int)) {
	for _, batch := range d.pass(d.unlabeled) {
		for len(d.labeled) > 0 && d.random.Float64() < mu {
			add(d.nextLabeled())
		}
		add(batch)
	}
}

func (d *dealer) pass(indices []int) [][]int {
	if len(indices) == 0 {
		return nil
	}
	order := slices.Clone(indices)
	d.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	// Even sizes: 50 sentences in batches of 16 would leave a noisy batch of two.
	return subword.Split(order, d.sizes, ceilDiv(len(order), ceilDiv(len(order), d.batchSize)), maxBatchPieces)
}

func (d *dealer) nextLabeled() (batch []int) {
	if len(d.waiting) == 0 {
		d.waiting = d.pass(d.labeled)
	}
	batch, d.waiting = d.waiting[0], d.waiting[1:]
	return batch
}

// within returns a step's place in its stage, from 0, and the length of that stage.
func (r Run) within(step int) (place, length int) {
	firstOf := func(stage int) int {
		first, _ := slices.BinarySearchFunc(r.Steps, stage, func(s Step, stage int) int { return s.Stage - stage })
		return first
	}
	stage := r.Steps[step].Stage
	return step - firstOf(stage), firstOf(stage+1) - firstOf(stage)
}

// longestWarmup is for a stage that may end long before its last step.
const longestWarmup = 10

// share returns a step's share of the peak learning rates.
func (r Run) share(step int) float64 {
	place, length := r.within(step)
	warmup := length / 10
	if r.Stages[r.Steps[step].Stage].Until != "" {
		warmup = min(warmup, longestWarmup)
	}
	return graphs.Schedule{Warmup: warmup, Steps: length}.At(place)
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }
