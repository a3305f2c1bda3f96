package language

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/network/masked"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

const (
	// checkInterval is the steps between two checks of the held-out loss. A check takes about as long as a step.
	checkInterval = 50
	// A model that leaves that much unexplained says little but the frequencies of the pieces.
	collapsed = 0.95
	// After a quarter of its steps, a model that keeps that much of its loss from one check to the next has come to rest.
	atRest = 0.99
	// After a collapse it starts again at a rate that is slowing times lower, until it has had that many attempts.
	attempts, slowing = 3, 3
)

// ErrNothingLearnt means that no rate gave an encoder that does better than the frequencies of the pieces, and better than before.
var ErrNothingLearnt = errors.New("the encoder learnt nothing from the text at any rate; check that the text is prose")

var errCollapsed = errors.New("the masked loss has collapsed")

// attempt is the training at one rate. A saved state has its public fields.
type attempt struct {
	// Number counts from 0, and Sentences is the digest of those that it reads.
	Number    int
	Sentences string
	Before    masked.Grasp
	// Best is the lowest held-out loss up to the step CheckedAt.
	Best      float64
	CheckedAt int

	text  *masked.Text
	steps int
}

// attemptKey names that in a state.
const attemptKey = "attempt.json"

// train goes on from the saved state, if that is of the same sentences.
func (s Stage) train(ctx context.Context, statePath string) (_ *attempt, err error) {
	a, saved := &attempt{Sentences: folder.DigestOf(s.Data.Unlabeled)}, attempt{}
	state, err := training.SavedState(s.Host, statePath)
	if err != nil {
		return nil, err
	}
	var resume *training.State
	if state != nil {
		defer func() { err = errors.Join(err, state.Close()) }()
		if json.Unmarshal(state.Tensors[attemptKey].Bytes, &saved) == nil && saved.Sentences == a.Sentences {
			a, resume = &saved, state
			s.Host.Say("resuming the adapting after step %d", state.Step)
		}
	}
	for ; a.Number < attempts; a.Number, resume = a.Number+1, nil {
		err := s.try(ctx, a, statePath, resume)
		if !errors.Is(err, errCollapsed) && !errors.Is(err, runtime.ErrNotFinite) && !errors.Is(err, network.ErrNotANumber) {
			return a, err
		}
		s.Host.Say("the encoder was getting no better at guessing masked words; going back to its first weights")
	}
	return nil, ErrNothingLearnt
}

// try leaves the text's network with the weights that did best on the held-out sentences.
func (s Stage) try(ctx context.Context, a *attempt, statePath string, resume *training.State) (err error) {
	if a.text, err = masked.Read(s.Base, dataset.Words(s.Data.Unlabeled)); err != nil {
		return err
	}
	if len(a.text.Windows) == 0 {
		return errors.New("the text has too few different sentences to hold some out; give more text")
	}
	run := s.plan(a.text, a.Number)
	a.steps, run.Resume = len(run.Steps), resume
	done := 0
	if resume != nil {
		done = resume.Step
	} else if a.Before, err = a.text.Grasp(ctx, s.Host.Runtime, run.Precision); err != nil {
		return err
	} else {
		a.Best, a.CheckedAt = a.Before.Loss, 0
	}
	s.Host.Say("adapting %s in %s: %d steps, learning rate %.3g; its masked loss is %.2f, and guessing by frequency has %.2f",
		s.Base.Name, run.Precision, a.steps, run.Settings.LearningRate, a.Before.Loss, a.Before.Chance)

	advance := s.Host.StageFrom("adapting", "steps", done, a.steps)
	run.AfterStep = func(training.Record) error {
		advance(1)
		return nil
	}
	run.AfterEpoch = func(record training.Record, fetch func() error) (bool, error) {
		if err := fetch(); err != nil {
			return false, err
		}
		grasp, err := a.text.Grasp(ctx, s.Host.Runtime, run.Precision)
		if err != nil {
			return false, err
		}
		s.Host.Say("step %d: masked loss %.2f on held-out text", record.Step, grasp.Loss)
		return a.judge(record.Step, grasp)
	}
	run.SaveEvery, run.Save = s.SaveEvery, func(state *training.State) error {
		encoded, _ := json.Marshal(a) // its numbers are finite
		state.Tensors[attemptKey] = graphs.Vector(encoded...)
		return state.Write(statePath)
	}
	return run.Train(ctx)
}

// judge reports whether a check is the best so far. A model that is no better than the frequencies has collapsed
// if it was better before, or if it has come to rest there or ended there. One check alone shows no rest.
func (a *attempt) judge(step int, grasp masked.Grasp) (isBest bool, err error) {
	if step == a.CheckedAt { // it has resumed here
		return grasp.Loss <= a.Best, nil
	}
	wasAhead, isAtRest := a.Best < collapsed*grasp.Chance, 4*step >= a.steps && grasp.Loss > atRest*a.Best
	isAtRest = isAtRest || step == a.steps && a.CheckedAt > 0
	a.CheckedAt, a.Best = step, min(a.Best, grasp.Loss)
	if grasp.Unexplained() >= collapsed && (wasAhead || isAtRest) || step == a.steps && a.Best == a.Before.Loss {
		return false, errCollapsed
	}
	return grasp.Loss == a.Best, nil
}

// plan returns the run of an attempt. Its epochs end where the held-out loss is checked.
func (s Stage) plan(text *masked.Text, attempt int) training.Run {
	run := training.Run{
		Network: text.Network, Examples: text.Windows, Stages: []recipe.Stage{{Name: "adapt"}}, Vary: text.Hide,
		Settings: settings.Steps{LearningRate: s.Recipe.Rate, HeadRate: s.Recipe.TableRate, Seed: 1},
		Runtime:  s.TrainedOn, Engine: s.Engine, Precision: s.TrainedIn(s.Base.Config),
	}
	for range attempt {
		run.Settings.LearningRate /= slowing
		run.Settings.HeadRate /= slowing
	}
	for step, batch := range s.batches(network.Sizes(text.Windows)) {
		run.Steps = append(run.Steps, training.Step{Examples: batch, Labeled: true, Epoch: step/checkInterval + 1})
	}
	return run
}

// batches fills each with windows of those sizes, in a new order for every pass.
func (s Stage) batches(sizes []int) (batches [][]int) {
	random := rand.New(rand.NewPCG(1, 3))
	for pass := 0; len(batches) < s.Recipe.Steps && (pass < s.Recipe.Passes || s.Recipe.Passes == 0) && len(sizes) > 0; pass++ {
		batches = append(batches, subword.Split(random.Perm(len(sizes)), sizes, len(sizes), s.Recipe.BatchPieces)...)
	}
	return batches[:min(len(batches), s.Recipe.Steps)]
}
