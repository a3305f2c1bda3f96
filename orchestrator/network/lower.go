package network

import (
	"context"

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
