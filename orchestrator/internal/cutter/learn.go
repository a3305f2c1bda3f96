package cutter

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

const (
	folds = 2
	// A cutter takes a second pass over the text, which is not worth it if the rules miscut under one token in worthTrying.
	worthTrying = 50
	// mostSentences bound the time of learning from a whole treebank.
	mostSentences = 1000
)

// Learner trains cutters on top of a finished model.
type Learner struct {
	inputs.Inputs
	Model network.Network
	// Settings are those that the model was trained with.
	Settings settings.Steps
}

// Learn returns nil unless a cutter does better than the rules on labelled sentences that neither has learnt from.
func (l Learner) Learn(ctx context.Context) (*Cutter, error) {
	labeled, byRules, err := l.tryRules()
	if labeled == nil {
		return nil, err
	}
	byEncoder, err := outOfFold(labeled, func(rest []corpus.Sentence, tokens [][]string) ([]corpus.Prediction, error) {
		return l.try(ctx, rest, tokens)
	})
	if err != nil {
		return nil, err
	}
	found := compare(corpus.AsTokens(labeled), byRules, byEncoder)
	if l.Host.Say("%v", found); !found.favoursEncoder() {
		return nil, nil
	}
	learnt, err := l.train(ctx, labeled, 1)
	return &learnt, err
}

// Work is what Learn expects to do with a model of that encoder, and the layers that it leaves frozen. It needs no Model.
func (l Learner) Work(of *checkpoint.Checkpoint) (work training.LearnerWork, frozen int, err error) {
	labeled, _, err := l.tryRules()
	if labeled == nil {
		return work, 0, err
	}
	for fold := range folds {
		rest, _ := dataset.Fold(labeled, fold, folds)
		work.Add(l.plan(of, dataset.Pick(labeled, rest), folds))
	}
	whole := l.plan(of, labeled, 1)
	work.Add(whole)
	return work, whole.Settings.FreezeLayers, nil
}

// tryRules returns the sentences to learn from and the rules' cuts of them, or nil if no cutter is worth trying.
func (l Learner) tryRules() (labeled []corpus.Sentence, byRules []corpus.Prediction, err error) {
	labeled = l.Data.Labeled[:min(len(l.Data.Labeled), mostSentences)]
	if len(corpus.LearnCuts(labeled)) == 1 || dataset.Different(labeled) < folds {
		return nil, nil, nil
	}
	byRules, err = outOfFold(labeled, func(rest []corpus.Sentence, tokens [][]string) ([]corpus.Prediction, error) {
		return corpus.CutterOf(corpus.LearnSplitting(rest))(tokens)
	})
	if err != nil {
		return nil, nil, err
	}
	if rules := compare(corpus.AsTokens(labeled), byRules, byRules); worthTrying*(rules.tokens-rules.byRules) < rules.tokens {
		return nil, nil, nil
	}
	return labeled, byRules, nil
}

// outOfFold has each part of the sentences cut by what is learnt from the rest.
func outOfFold(labeled []corpus.Sentence, cut func(rest []corpus.Sentence, tokens [][]string) ([]corpus.Prediction, error)) ([]corpus.Prediction, error) {
	all := make([]corpus.Prediction, len(labeled))
	for fold := range folds {
		rest, held := dataset.Fold(labeled, fold, folds)
		said, err := cut(dataset.Pick(labeled, rest), dataset.Words(corpus.AsTokens(dataset.Pick(labeled, held))))
		if err != nil {
			return nil, err
		}
		for i, index := range held {
			all[index] = said[i]
		}
	}
	return all, nil
}

func (l Learner) try(ctx context.Context, labeled []corpus.Sentence, tokens [][]string) ([]corpus.Prediction, error) {
	trial, err := l.train(ctx, labeled, folds)
	if err != nil {
		return nil, err
	}
	reader, err := trial.Open(ctx, l.Fast(l.Model), l.Host.Runtime)
	if err != nil {
		return nil, err
	}
	said, err := reader.Cut(ctx, tokens)
	return said, errors.Join(err, reader.Close())
}

// plan returns a run that lacks only its network. It takes one in so many parts of the steps.
func (l Learner) plan(of *checkpoint.Checkpoint, labeled []corpus.Sentence, parts int) training.Run {
	stage, steps := recipe.Cutting(l.Settings, of.Config.Layers, of.Config.Hidden, len(labeled), parts)
	cuts, tokens := corpus.LearnCuts(labeled), corpus.AsTokens(labeled)
	examples := network.Examples(dataset.Words(tokens), of)
	for i, sentence := range tokens {
		examples[i].Gold = network.GoldOf(sentence, cuts, nil)
	}
	run := training.Run{
		Examples: training.Divide(examples), Stages: []recipe.Stage{stage}, Settings: steps,
		Runtime: l.TrainedOn, Engine: l.Engine, Precision: l.TrainedIn(of.Config),
	}
	run.Steps = run.Plan()
	return run
}

func (l Learner) train(ctx context.Context, labeled []corpus.Sentence, parts int) (Cutter, error) {
	config, run := l.Model.Target.Config, l.plan(l.Model.Encoder, labeled, parts)
	c := Cutter{Cuts: corpus.LearnCuts(labeled)}
	c.Weights = task.Cutter.New(config.Hidden, len(c.Cuts), run.Settings.Seed)
	for name := range config.Shapes() {
		if encoder.IsFrozen(name, run.Settings.FreezeLayers) {
			continue
		}
		weight, err := l.Model.Target.Weights[name].Load()
		if err != nil {
			return c, err
		}
		c.Weights[name] = weight.Clone()
	}
	run.Network = c.on(l.Model)
	advance := l.Host.StageFrom("learning to cut tokens", "steps", 0, len(run.Steps))
	run.AfterStep = func(training.Record) error {
		advance(1)
		return nil
	}
	return c, run.Train(ctx)
}

// comparison counts the tokens that a cut can express, those that each way gets right, and those that just one does.
type comparison struct{ tokens, byRules, byEncoder, disputed int }

func compare(gold []corpus.Sentence, byRules, byEncoder []corpus.Prediction) (c comparison) {
	count := map[bool]int{true: 1}
	for i, sentence := range gold {
		for token, cut := range sentence.Tags {
			if cut != corpus.Open {
				rules, encoder := count[byRules[i].Tags[token] == cut], count[byEncoder[i].Tags[token] == cut]
				c = comparison{c.tokens + 1, c.byRules + rules, c.byEncoder + encoder, c.disputed + (rules ^ encoder)}
			}
		}
	}
	return c
}

// favoursEncoder asks for a lead of more than one standard error.
func (c comparison) favoursEncoder() bool {
	return float64(c.byEncoder-c.byRules) > math.Sqrt(float64(c.disputed))
}

func (c comparison) String() string {
	chosen := "the rules cut tokens into words"
	if c.favoursEncoder() {
		chosen = "the encoder cuts tokens into words, by their context"
	}
	return fmt.Sprintf("%s: learning from half of the labelled sentences at a time, the encoder got %d of %d other tokens right, and the rules %d",
		chosen, c.byEncoder, c.tokens, c.byRules)
}
