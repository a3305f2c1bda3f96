package network

import (
	"context"
	"maps"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

// Lower runs the lowest layers for frozen networks that have them in common, and skip them.
type Lower struct{ session *runtime.Session }

// FreezeLower opens a graph for the layers that the target view skips.
func (n Network) FreezeLower(ctx context.Context, options runtime.Options) (*Lower, error) {
	whole := *n.Target
	whole.Frozen, whole.Skipped = whole.Config.Layers, 0
	program := options.Target().Compile(graphs.Output{Name: encoder.LowerStates, Value: whole.Lower(n.Target.Skipped)})
	session, err := runtime.Open(ctx, program, options)
	if err != nil {
		return nil, err
	}
	return &Lower{session}, nil
}

// Close frees the session.
func (l *Lower) Close() error { return l.session.Close() }

// ReadTogether is [Frozen.Read] for networks that stand on the same lower layers, or for one alone with nil.
// use also gets the network's index.
func ReadTogether(ctx context.Context, lower *Lower, uppers []*Frozen, examples []Example, use func(upper, index int, reading Reading) error) error {
	first := uppers[0]
	if first.network.Imported != nil {
		return first.readImported(ctx, examples, func(index int, reading Reading) error { return use(0, index, reading) })
	}
	batches := first.batches(examples)
	prepare := func(batch int) graphs.Tensors {
		inputs := first.network.Feed(examples, batches[batch])
		for _, upper := range uppers[1:] { // their heads may differ
			upper.network.Head.Table(Words(examples, batches[batch])).Feed(inputs)
		}
		return inputs
	}
	return Pipeline(ctx, len(batches), prepare, func(batch int, inputs graphs.Tensors) error {
		if lower != nil {
			states, err := lower.session.Run(inputs)
			if err != nil {
				return err
			}
			maps.Copy(inputs, states)
		}
		for k, upper := range uppers {
			err := upper.readBatch(inputs, examples, batches[batch], func(index int, reading Reading) error { return use(k, index, reading) })
			if err != nil {
				return err
			}
		}
		return nil
	})
}
