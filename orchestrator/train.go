package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

// train gives the network its target view.
func (r *transferRun) train(ctx context.Context) (err error) {
	if err := r.begin(ctx); err != nil {
		return err
	}
	state, err := r.resume()
	if err != nil {
		return err
	}
	if state != nil {
		defer func() { err = errors.Join(err, state.Close()) }()
	}
	log, err := os.OpenFile(r.out.path(logFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()

	err = r.trainStage(ctx, state, json.NewEncoder(log))
	for err == nil && r.course.Stage < r.lastStage() {
		if err = r.advance(ctx); err == nil {
			err = r.trainStage(ctx, nil, json.NewEncoder(log))
		}
	}
	if err != nil {
		return r.explainStop(err)
	}
	if r.course = (course{}); r.result.KeptStep < r.result.Steps {
		r.notify("keeping the weights of step %d, the best on the development set", r.result.KeptStep)
	}
	return nil
}

func (r *transferRun) trainStage(ctx context.Context, state *training.State, log *json.Encoder) error {
	round, learner := r.placeOf(r.course.Stage)
	r.network.Target = r.course.learners[learner]
	run := r.plan(r.course.Stage, r.course.Gained[learner])
	run.Network, run.Resume, run.Save, run.SaveEvery = r.network, state, r.saveState, r.SaveEvery
	done := 0
	if state != nil {
		done = state.Step
	} else {
		r.result.Steps = r.course.StepsBefore + len(run.Steps)
		r.result.KeptStep = r.result.Steps
	}
	if r.lastStage() > 0 {
		r.notify("round %d of %d, model %d: %d pseudo-labelled sentences", round, r.Rounds, learner+1, len(r.course.Gained[learner]))
	}
	r.notify("training in %s: %d epochs, %d steps, learning rate %.3g", r.precision, run.Settings.Epochs, len(run.Steps), r.Settings.LearningRate)

	inWholeRun := func(record training.Record) training.Record {
		if record.Step += r.course.StepsBefore; round > 0 {
			record.Epoch = r.Settings.Epochs + round
		}
		return record
	}
	advance := r.stageFrom("training", "steps", done, len(run.Steps))
	run.AfterStep = func(record training.Record) error {
		advance(1)
		return log.Encode(inWholeRun(record))
	}
	if run.SaveAtEnd = r.course.Stage < r.lastStage(); !run.SaveAtEnd {
		run.AfterEpoch = func(record training.Record, fetch func() error) (bool, error) {
			return r.scoreEpoch(ctx, inWholeRun(record), fetch)
		}
	}
	return run.Train(ctx)
}

// explainStop says how to go on.
func (r *transferRun) explainStop(err error) error {
	if errors.Is(err, runtime.ErrNotFinite) {
		r.out.run.Diverged = true
		err = errors.Join(fmt.Errorf("%w; try a lower --lr", err), r.out.record())
	}
	if r.savedStep > 0 {
		r.notify("%s has the state after step %d, from which the next run goes on", r.Out, r.savedStep)
	}
	return err
}

// devInterval is the fewest steps between two scorings of the development set. An epoch
// of fifty sentences is over in four steps, and scoring each would take longer than training.
const devInterval = 30

// scoreEpoch reports whether the target view does at least as well on the development set as at any time before.
func (r *transferRun) scoreEpoch(ctx context.Context, record training.Record, fetch func() error) (bool, error) {
	scoredAt, best := 0, 0.0
	for _, earlier := range r.result.Dev {
		scoredAt, best = earlier.Step, max(best, earlier.Target.Headline())
	}
	due := record.Step >= scoredAt+devInterval || record.Step == r.result.Steps && record.Step > scoredAt
	if len(r.data.dev) == 0 || !due {
		return false, nil
	}
	if err := fetch(); err != nil {
		return false, err
	}
	scored, err := r.scoreViews(ctx, r.data.dev, func(int) {})
	if err != nil {
		return false, err
	}
	r.result.Dev = append(r.result.Dev, EpochScores{Step: record.Step, Epoch: record.Epoch, Target: scored.target, Aggregated: scored.aggregated})
	r.notify("step %d: %s on the development set", record.Step, headline(scored.target))
	if scored.target.Headline() < best {
		return false, nil
	}
	r.result.KeptStep = record.Step
	return true, nil
}

func headline(scores *eval.Scores) string {
	return fmt.Sprintf("%.2f %s", scores.Headline(), measureName(scores.Task))
}
