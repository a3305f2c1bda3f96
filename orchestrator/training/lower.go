package training

import (
	"context"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// mostRemembered numbers take 256 MB, and hold about 2,000 sentences of a base-size encoder.
const mostRemembered = 64 << 20

// lowerStates runs the frozen layers apart from the steps, without dropout, and remembers what they make of each example.
// A stage that ends by itself goes over its few sentences many times. The nil value leaves those layers to the steps.
type lowerStates struct {
	layers   *network.Lower
	examples []network.Example
	known    map[int][]float32 // [pieces, hidden], by example
	room     int               // for more numbers
}

// skipped is the number of layers that the run's steps leave to lowerStates.
func (r Run) skipped() int {
	if r.Stages[0].Until == "" {
		return 0
	}
	return min(r.Settings.FreezeLayers, r.Network.Target.Config.Layers-1) // the last layer picks the pieces that are read
}

func (r Run) openLower(ctx context.Context) (*lowerStates, error) {
	if r.skipped() == 0 {
		return nil, nil
	}
	frozen := r.Network.TargetIn(r.Precision)
	frozen.Target.Skipped = r.skipped()
	layers, err := frozen.FreezeLower(ctx, r.Runtime)
	if err != nil {
		return nil, err
	}
	return &lowerStates{layers, r.Examples, map[int][]float32{}, mostRemembered}, nil
}

// feed fills in the chosen examples' states among a step's inputs.
func (l *lowerStates) feed(inputs graphs.Tensors, chosen []int) error {
	if l == nil {
		return nil
	}
	fresh := slices.DeleteFunc(slices.Clone(chosen), func(index int) bool { return l.known[index] != nil })
	read, err := l.layers.Read(dataset.Pick(l.examples, fresh))
	if err != nil {
		return err
	}
	rest := inputs[encoder.LowerStates].Floats()
	for _, index := range chosen {
		states := l.known[index]
		if at := slices.Index(fresh, index); at >= 0 {
			states = read[at]
			if l.room -= len(states); l.room >= 0 {
				l.known[index] = states
			}
		}
		rest = rest[copy(rest, states):]
	}
	return nil
}

func (l *lowerStates) close() error {
	if l == nil {
		return nil
	}
	return l.layers.Close()
}
