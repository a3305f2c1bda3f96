package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/training"
)

const courseKey = "course.json"

// saveState writes the loop's state together with the log and the scores so far, so that all three agree.
func (r *transferRun) saveState(state *training.State) error {
	log, err := os.ReadFile(r.out.path(logFile))
	if err != nil {
		return err
	}
	metrics, err := json.Marshal(r.result)
	if err != nil {
		return err
	}
	state.Tensors[logFile], state.Tensors[metricsFile] = graphs.Vector(log...), graphs.Vector(metrics...)
	if r.lastStage() > 0 {
		progress, _ := json.Marshal(r.course) // integers and strings
		state.Tensors[courseKey] = graphs.Vector(progress...)
		maps.Insert(state.Tensors, r.learnerWeights)
	}
	if err := state.Write(r.out.path(stateFile)); err != nil {
		return fmt.Errorf("saving the training state: %w", err)
	}
	r.savedStep = r.course.StepsBefore + state.Step
	return nil
}

// learnerWeights yields what earlier stages made of each learner, under its name in the state.
func (r *transferRun) learnerWeights(yield func(string, graphs.Tensor) bool) {
	for m, learner := range r.course.learners {
		for name, tensor := range learner.Weights {
			if !yield(fmt.Sprintf("learner.%d/%s", m, name), tensor) {
				return
			}
		}
	}
}

// resume puts the log and the scores back to the saved state, which it returns. Without one it starts a new log.
func (r *transferRun) resume() (*training.State, error) {
	state, err := training.OpenState(r.out.path(stateFile))
	if errors.Is(err, training.ErrDamagedState) {
		r.notify("%v; training starts over", err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if state == nil {
		return nil, checkpoint.WriteFile(r.out.path(logFile), nil)
	}
	err = errors.Join(json.Unmarshal(state.Tensors[metricsFile].Bytes, r.result), checkpoint.WriteFile(r.out.path(logFile), state.Tensors[logFile].Bytes))
	if r.lastStage() > 0 {
		err = errors.Join(err, json.Unmarshal(state.Tensors[courseKey].Bytes, &r.course))
		for name, tensor := range r.learnerWeights {
			copy(tensor.Bytes, state.Tensors[name].Bytes)
		}
	}
	if err != nil {
		return nil, errors.Join(err, state.Close())
	}
	r.savedStep = r.course.StepsBefore + state.Step
	r.notify("resuming after step %d", r.savedStep)
	return state, nil
}

// reload takes up a run that had saved its model, and was stopped while it scored it.
func (r *transferRun) reload(ctx context.Context) error {
	r.notify("resuming after training: the model in %s is complete", r.Out)
	var stored Result
	if err := readVersioned(r.out.path(metricsFile), &stored); err != nil {
		return err
	}
	r.result.Steps, r.result.KeptStep, r.result.Dev = stored.Steps, stored.KeptStep, stored.Dev
	if r.encoder == nil {
		return nil
	}
	saved, err := r.open(ctx, r.Out)
	if err != nil {
		return err
	}
	r.network.Target = &encoder.Encoder{Config: saved.Config}
	if r.network.Target.Weights, err = saved.TaggerWeights(); err != nil {
		return err
	}
	if view := r.network.Sources; view != nil && len(view.Weights) > 0 {
		view.Weights, err = checkpoint.ReadTensors(r.out.path(aggregatorFile))
	}
	return err
}
