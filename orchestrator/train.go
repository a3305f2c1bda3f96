package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

// plan returns the examples that the target view trains on, and its steps.
func (r *transferRun) plan() ([]network.Example, []training.Step) {
	examples := examplesOf(slices.Concat(r.data.labeled, r.data.unlabeled), r.encoder)
	for i, labeled := range r.data.labeled {
		examples[i].Heads = labeled.Heads
		for _, tag := range labeled.Tags {
			examples[i].Gold = append(examples[i].Gold, slices.Index(r.labels, tag))
		}
	}
	examples = training.Divide(examples)
	return examples, training.Plan(examples, r.Settings, r.MultiView)
}

// train gives the network its target view.
func (r *transferRun) train(ctx context.Context) (err error) {
	weights, err := r.encoder.EncoderWeights()
	if err != nil {
		return err
	}
	maps.Copy(weights, r.network.Head.New(r.encoder.Config.Hidden, len(r.labels), r.Settings.Seed))
	r.network.Target = &encoder.Encoder{Config: r.encoder.Config, Weights: weights}

	run := training.Run{
		Network: r.network, Settings: r.Settings, MultiView: r.MultiView, Runtime: r.runtime(), Precision: r.precision,
		Save: r.saveState, SaveEvery: r.SaveEvery,
		AfterEpoch: func(record training.Record, fetch func() error) (bool, error) {
			return r.scoreEpoch(ctx, record, fetch)
		},
	}
	run.Examples, run.Steps = r.plan()
	r.result.Steps, r.result.KeptStep = len(run.Steps), len(run.Steps)
	r.notify("training in %s: %d epochs, %d steps, learning rate %.3g", r.precision, r.Settings.Epochs, len(run.Steps), r.Settings.LearningRate)
	if run.Resume, err = r.resume(); err != nil {
		return err
	}
	if run.Resume != nil {
		defer func() { err = errors.Join(err, run.Resume.Close()) }()
	}

	log, err := os.OpenFile(r.out.path(logFile), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	lines, advance := json.NewEncoder(log), r.stageFrom("training", "steps", r.savedStep, len(run.Steps))
	run.AfterStep = func(record training.Record) error {
		advance(1)
		return lines.Encode(record)
	}
	if err := run.Train(ctx); err != nil {
		return r.explainStop(err)
	}
	if r.result.KeptStep < r.result.Steps {
		r.notify("keeping the weights of step %d, the best on the development set", r.result.KeptStep)
	}
	return nil
}

// explainStop says how to go on.
func (r *transferRun) explainStop(err error) error {
	if errors.Is(err, runtime.ErrNotFinite) {
		r.out.run.Diverged = true
		err = errors.Join(fmt.Errorf("%w; try a lower --lr", err), r.out.record())
	}
	if r.savedStep > 0 {
		r.notify("%s has the state after step %d of %d, from which the next run goes on", r.Out, r.savedStep, r.result.Steps)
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
