package training

import (
	"context"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
)

// trainer is all that the loop knows of an engine. [runtime.Trainer] describes the methods.
type trainer interface {
	Step(inputs graphs.Tensors, step int, schedule float64) (loss float64, err error)
	Fetch() error
	State() (graphs.Tensors, error)
	Restore(state graphs.Tensors, steps int) error
	Close() error
}

func (r Run) openTrainer(ctx context.Context, loss graphs.Value) (trainer, []graphs.Slot, error) {
	optimizer := newOptimizer(r.Settings, r.MultiView)
	if r.Engine == settings.ORTTraining {
		artifacts := optimizer.Artifacts(loss)
		opened, err := orttraining.Open(artifacts, r.Runtime)
		return opened, artifacts.Slots, err
	}
	step := optimizer.Minimize(loss, r.Runtime.Target())
	opened, err := runtime.OpenTrainer(ctx, step, r.Runtime)
	return opened, step.Slots, err
}

// narrowestInt8 is the hidden size below which int8 saves too little to be the default.
const narrowestInt8 = 256

// ChoosePrecision returns the precision to train in: int8 where the device has kernels for it and
// nothing else is asked for, and otherwise float32. The training API has none of polyview's kernels.
func ChoosePrecision(engine settings.Engine, asked graphs.Precision, config encoder.Config, options runtime.Options) graphs.Precision {
	wanted := asked == graphs.INT8 || asked == graphs.AutoPrecision && config.Hidden >= narrowestInt8
	if wanted && engine != settings.ORTTraining && options.Target().Kernels {
		return graphs.INT8
	}
	return graphs.FP32
}

// TrainedWeights counts those of the layers above the frozen ones.
func TrainedWeights(config encoder.Config, frozenLayers int) int {
	return (config.Layers - frozenLayers) * config.Hidden * (4*config.Hidden + 2*config.Intermediate)
}
