package training

import (
	"context"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
)

// Engine says what takes the steps. The zero value is Session.
type Engine string

// The engines. Both run the same graph.
const (
	Session     Engine = "session"      // ordinary sessions of the current ONNX Runtime
	ORTTraining Engine = "ort-training" // the training API, whose last release was 1.19.2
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
	if r.Engine == ORTTraining {
		artifacts := optimizer.Artifacts(loss)
		opened, err := orttraining.Open(artifacts, r.Runtime)
		return opened, artifacts.Slots, err
	}
	step := optimizer.Minimize(loss, r.Runtime.Target())
	opened, err := runtime.OpenTrainer(ctx, step, r.Runtime)
	return opened, step.Slots, err
}

// Precision is ChoosePrecision for this engine. The training API has none of polyview's kernels.
func (e Engine) Precision(asked graphs.Precision, config encoder.Config, options runtime.Options) graphs.Precision {
	if e == ORTTraining {
		return graphs.FP32
	}
	return ChoosePrecision(asked, config, options)
}

// CheckSize refuses an encoder whose trained layers alone are too large for the engine.
func (e Engine) CheckSize(config encoder.Config, frozenLayers int) error {
	if e != ORTTraining {
		return nil
	}
	return orttraining.CheckSize((config.Layers - frozenLayers) * config.Hidden * (4*config.Hidden + 2*config.Intermediate))
}
