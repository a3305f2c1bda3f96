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
	optimizer := r.optimizer()
	if r.Engine == settings.ORTTraining {
		artifacts := optimizer.Artifacts(loss)
		opened, err := orttraining.Open(artifacts, r.Runtime)
		return opened, artifacts.Slots, err
	}
	r.Runtime.TensorFloat = r.Precision == graphs.TF32
	optimizer.Pairs = r.Precision == graphs.INT8
	step := optimizer.Minimize(loss, r.Runtime.Target())
	opened, err := runtime.OpenTrainer(ctx, step, r.Runtime)
	return opened, step.Slots, err
}

// TrainedWeights counts those of the layers above the frozen ones.
func TrainedWeights(config encoder.Config, frozenLayers int) int {
	return (config.Layers - frozenLayers) * config.Hidden * (4*config.Hidden + 2*config.Intermediate)
}
