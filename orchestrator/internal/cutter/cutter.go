// Package cutter lets a model's encoder decide how tokens are cut into words, where that depends on their context.
// A cutter shares the model's lower layers, and has its own copy of the upper ones.
package cutter

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

// Cutter has the weights that add to a model's, or replace them.
type Cutter struct {
	Cuts    corpus.Cuts
	Weights graphs.Tensors
}

// on returns the network that it makes of a model's target view.
func (c Cutter) on(model network.Network) network.Network {
	target := new(*model.Target)
	target.Weights = maps.Clone(target.Weights)
	maps.Copy(target.Weights, c.Weights)
	return network.Network{Heads: task.Heads{task.Cutter}, Cuts: c.Cuts, Encoder: model.Encoder, Target: target}
}

// Check refuses weights that were not made for this model and these cuts.
func (c Cutter) Check(model network.Network) error {
	config := model.Target.Config
	shapes, head := config.Shapes(), task.Cutter.Shapes(config.Hidden, len(c.Cuts))
	maps.Copy(shapes, head)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(head)), slices.Sorted(maps.Keys(c.Weights))) {
		if !slices.Equal(c.Weights[name].Dims, shapes[name]) {
			return fmt.Errorf("it has no %s of shape %v", name, shapes[name])
		}
	}
	return nil
}

// Reader is a cutter that is open. It is safe for concurrent use.
type Reader struct {
	*network.Frozen
	network network.Network // without its weights
}

// Open prepares it to run in the precision of the model's target view.
func (c Cutter) Open(ctx context.Context, model network.Network, options runtime.Options) (*Reader, error) {
	n := c.on(model)
	frozen, err := n.Freeze(ctx, options, network.Target)
	if err != nil {
		return nil, err
	}
	n.Target = nil
	return &Reader{frozen, n}, nil
}

// Cut tags the tokens of each sentence with their likeliest cuts.
func (r *Reader) Cut(ctx context.Context, tokens [][]string) ([]corpus.Prediction, error) {
	said, cuts := make([]corpus.Prediction, len(tokens)), r.network.Cuts
	err := r.Read(ctx, network.Examples(tokens, r.network.Encoder), func(i int, reading network.Reading) error {
		for row := range slices.Chunk(reading[network.Target], len(cuts)) {
			said[i].Tags = append(said[i].Tags, cuts[slices.Index(row, slices.Max(row))])
		}
		return nil
	})
	return said, err
}
