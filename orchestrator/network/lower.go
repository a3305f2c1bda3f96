package network

import (
	"context"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

// Lower runs the lowest layers for frozen networks that have them in common, and skip them.
type Lower struct {
	sessions sessions
	config   encoder.Config
}

// FreezeLower opens a graph for the layers that the target view skips.
func (n Network) FreezeLower(ctx context.Context, options runtime.Options) (*Lower, error) {
	whole := *n.Target
	whole.Frozen, whole.Skipped = whole.Config.Layers, 0
	program := options.Target().Compile(graphs.Output{Name: encoder.LowerStates, Value: whole.Lower(n.Target.Skipped)})
	sessions, err := openSessions(ctx, program, options, lanesOf(options))
	if err != nil {
		return nil, err
	}
	return &Lower{sessions, whole.Config}, nil
}

// Read returns the states [pieces, hidden] of each example of one batch.
func (l *Lower) Read(examples []Example) (states [][]float32, err error) {
	if len(examples) == 0 {
		return nil, nil
	}
	outputs, err := l.sessions[allCores].Run(l.config.Feed(subword.NewBatch(Pieces(examples))))
	if err != nil {
		return nil, err
	}
	rest := outputs[encoder.LowerStates].Floats()
	for _, example := range examples {
		size := example.Pieces.Pieces() * l.config.Hidden
		states, rest = append(states, rest[:size]), rest[size:]
	}
	return states, nil
}

// Close frees the session.
func (l *Lower) Close() error { return l.sessions.close() }
