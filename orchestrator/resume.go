package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/training"
)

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
	if err := state.Write(r.out.path(stateFile)); err != nil {
		return fmt.Errorf("saving the training state: %w", err)
	}
	r.savedStep = state.Step
	return nil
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
	if err != nil {
		return nil, errors.Join(err, state.Close())
	}
	r.savedStep = state.Step
	r.notify("resuming after step %d", state.Step)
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
