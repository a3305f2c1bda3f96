package orchestrator

import (
	"context"
	"errors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
)

func (t Training) checkEngine(c *checks) {
	oneOf(c, "--engine", t.Engine, "", training.Session, training.ORTTraining)
	c.require(t.Engine != training.ORTTraining || t.Precision != graphs.INT8,
		"--engine ort-training can't train in int8; leave out --precision, or use --engine session")
}

func (r *transferRun) usesTrainingAPI() bool {
	return r.Engine == training.ORTTraining && recipes[r.Method].trains
}

// startEngine loads the libraries that the job needs, and says where models will run.
func (r *transferRun) startEngine(ctx context.Context) error {
	if !r.usesTrainingAPI() {
		return r.selectDevice(ctx)
	}
	// The CUDA providers of two releases can't share a process: each finds its host through a library of the same name.
	frozen := r.Options
	frozen.Device = "cpu"
	frozenErr := frozen.selectDevice(ctx)
	description, err := orttraining.Select(r.trainingRuntime().Device)
	if err == nil {
		r.notify("%s", description)
	}
	return errors.Join(frozenErr, err)
}

func (r *transferRun) trainingRuntime() runtime.Options {
	options := r.runtime()
	if r.usesTrainingAPI() {
		options.Device, _ = runtime.NamedDevice(r.Device) // the name has been checked
	}
	return options
}
