package training

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

// Run is one training of a network, whose weights it changes in place.
type Run struct {
	Network   network.Network
	Examples  []network.Example
	Steps     []Step
	Settings  Settings
	MultiView MultiView
	Runtime   runtime.Options
	// Precision is that of the encoder's dense layers.
	Precision graphs.Precision
	// AfterStep, if set, hears of each step. The network's weights are current only once it has called fetch.
	AfterStep func(record Record, fetch func() error) error
}

// Record describes a finished step.
type Record struct {
	// Step and Epoch count from 1.
	Step  int `json:"step"`
	Epoch int `json:"epoch"`
	// Loss is per word.
	Loss     float64 `json:"loss"`
	Labeled  bool    `json:"labeled"`
	Refining bool    `json:"refining,omitempty"`
	Rate     float64 `json:"lr"`
	Pieces   int     `json:"pieces"`
	// EndsEpoch is also set for the last refining step.
	EndsEpoch bool `json:"-"`
}

// Train takes all the steps.
func (r Run) Train(ctx context.Context) (err error) {
	target := *r.Network.Target
	used := encoder.NewUsedRows(target.Weights[encoder.PieceTable], network.Pieces(r.Examples))
	target.Weights = maps.Clone(target.Weights)
	target.Weights[encoder.PieceTable] = used.Table
	target.Frozen, target.Precision = r.Settings.FreezeLayers, r.Precision
	if target.Config.HiddenDropout > 0 || target.Config.AttentionDropout > 0 {
		widest := max(target.Config.Hidden, target.Config.Positions())
		if r.Network.Head == task.Parser {
			widest = max(widest, task.ArcWidth)
		}
		target.Dropout = graphs.NewDropout(r.Settings.Seed, widest)
	}

	graph := NewGraph(network.Network{Head: r.Network.Head, Target: &target, Sources: r.Network.Sources}, r.MultiView.Consensus)
	trainer, err := runtime.OpenTrainer(ctx, newOptimizer(r.Settings, r.MultiView).Minimize(graph.Loss, r.Runtime.Target()), r.Runtime)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trainer.Close()) }()

	shares := schedule(r.Steps)
	prepare := func(step int) graphs.Tensors {
		inputs := graph.Feed(r.Examples, r.Steps[step].Examples, step, r.terms(step))
		used.Renumber(inputs)
		return inputs
	}
	fetch := func() error {
		defer used.WriteBack()
		return trainer.Fetch()
	}
	err = network.Pipeline(ctx, len(r.Steps), prepare, func(step int, inputs graphs.Tensors) error {
		loss, err := trainer.Step(inputs, step, shares[step])
		if errors.Is(err, runtime.ErrNotFinite) {
			return fmt.Errorf("step %d: %w; try a lower --lr", step+1, err)
		} else if err != nil {
			return err
		}
		if r.AfterStep == nil {
			return nil
		}
		return r.AfterStep(r.record(step, loss, shares[step]), fetch)
	})
	if err != nil {
		return err
	}
	return fetch()
}

func (r Run) terms(step int) aggregation.Terms {
	m := r.MultiView
	terms := aggregation.Terms{Consensus: 1}
	if r.Steps[step].Labeled {
		terms = aggregation.Terms{Source: m.LambdaSource, Target: m.LambdaTarget, Consensus: m.LambdaConsensus}
	}
	if r.Steps[step].Refining {
		terms.Consensus = 0
	}
	terms.ConsensusTrainsAggregator = float64(step) >= m.AggregatorWarmup*float64(len(r.Steps))
	return terms
}

func (r Run) record(step int, loss, share float64) Record {
	planned := r.Steps[step]
	record := Record{
		Step: step + 1, Epoch: planned.Epoch, Labeled: planned.Labeled, Rate: r.Settings.LearningRate * share,
		Refining: planned.Refining, EndsEpoch: true,
	}
	if step+1 < len(r.Steps) {
		next := r.Steps[step+1]
		record.EndsEpoch = next.Epoch != planned.Epoch || next.Refining != planned.Refining
	}
	words := 0
	for _, index := range planned.Examples {
		words += r.Examples[index].Words
		record.Pieces += r.Examples[index].Pieces.Pieces()
	}
	record.Loss = loss / float64(words)
	return record
}
