// Package training is the one training loop. It runs a recipe's stages, saves and resumes them, and counts their work.
// It knows no method and no stage by name.
package training

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/internal/lesson"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime/orttraining"
)

// Course is a recipe with its ingredients.
type Course struct {
	inputs.Inputs
	Recipe recipe.Recipe
	start.Starts

	LogPath, StatePath string
	SaveEvery          time.Duration
}

// Trains reports whether the model has a target view.
func (c Course) Trains() bool { return len(c.Recipe.Learners) > 0 }

// StartOf returns a learner's start.
func (c Course) StartOf(learner int) start.Start {
	return append([]start.Start{c.Student}, c.Soups...)[c.Recipe.Learners[learner].Soup]
}

// NameOf is what messages call a learner.
func (c Course) NameOf(learner int) string {
	switch soup := c.Recipe.Learners[learner].Soup; {
	case soup > 0:
		return fmt.Sprint("soup ", soup)
	case c.Recipe.Learners[len(c.Recipe.Learners)-1].Soup > 0:
		return "the student"
	default:
		return "the model"
	}
}

// NewLearner returns one with the weights of its start. Frozen ones may stay in their files, unless a GPU is to get them again and again.
func (c Course) NewLearner(learner int) (network.Network, error) {
	n, err := c.StartOf(learner).Network(c.Task, c.Labels, c.Scheme, c.seed()+uint64(learner))
	if err != nil {
		return n, err
	}
	n.Sources = c.NewView(n.Encoder)
	return n, n.Target.Weights.Load(c.TrainedOn.Cores(), func(name string) bool {
		return c.TrainedOn.Device.CUDA || !encoder.IsFrozen(name, c.Recipe.Learners[learner].Settings.FreezeLayers)
	})
}

// copyOf returns a learner's target view with its own copy of the weights that training changes.
func (c Course) copyOf(learner int, n network.Network) network.Network {
	n.Sources, n.Target = nil, new(*n.Target)
	n.Target.Weights = maps.Clone(n.Target.Weights)
	for name, weight := range n.Target.Weights {
		if !encoder.IsFrozen(name, c.Recipe.Learners[learner].Settings.FreezeLayers) {
			n.Target.Weights[name] = weight.Clone()
		}
	}
	return n
}

func (c Course) seed() uint64 { return c.Recipe.Learners[0].Settings.Seed }

// NewView returns the model's aggregated view, untrained, or nil if it has none. The encoder is nil without a target view.
func (c Course) NewView(encoder *checkpoint.Checkpoint) *aggregation.View {
	if c.Recipe.Level == "" {
		return nil
	}
	view := c.View(c.Recipe.Level)
	view.SharedAttention = c.Recipe.SharedAttention
	if encoder != nil {
		view.Initialize(encoder.Config.Hidden)
	}
	return view
}

// runs groups the stages that share an optimizer.
func (c Course) runs() (runs [][]recipe.Stage) {
	for _, stage := range c.Recipe.Stages {
		if !stage.GoesOn {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], stage)
	}
	return runs
}

func (c Course) lessons() lesson.Finder {
	return lesson.Finder{Inputs: c.Inputs, Seed: c.seed()}
}

// sentences returns what a stage trains on, with the labelled ones first.
func (c Course) sentences(stage recipe.Stage, ofLesson []corpus.Sentence) []corpus.Sentence {
	if stage.Borrows {
		return slices.Concat(c.Data.Labeled, c.Data.Pooled(), ofLesson)
	}
	return slices.Concat(c.Data.Labeled, ofLesson)
}

// plan returns the run of that number. The sources read the sentences if the network has their view.
func (c Course) plan(ctx context.Context, number int, stages []recipe.Stage, n network.Network, sentences []corpus.Sentence) (Run, error) {
	examples, err := c.Examples(ctx, n, sentences)
	if err != nil {
		return Run{}, err
	}
	for i := len(c.Data.Labeled); i < len(examples); i++ {
		examples[i].Borrowed = examples[i].Gold != nil
	}
	learner := c.Recipe.Learners[stages[0].Learner]
	run := Run{
		Network: n, Examples: Divide(examples), Stages: stages, Settings: learner.Settings, MultiView: learner.MultiView,
		Runtime: c.TrainedOn, Engine: c.Engine, Precision: c.TrainedIn(n.Encoder.Config),
	}
	run.Settings.Seed += uint64(number) << 32
	if n.Head() == task.Tagger && !run.Settings.FirstPieces {
		run.Continued = c.Labels
	}
	run.Steps = run.Plan()
	return run, nil
}

// Check refuses a recipe that the encoder, the sources or the engine can't follow.
func (c Course) Check() error {
	config, frozen := c.Student.Encoder.Config, c.Recipe.Learners[0].Settings.FreezeLayers
	otherWidth := func(s aggregation.Source) bool { return s.Hidden != c.Aligned[0].Hidden }
	switch {
	case c.Recipe.SharedAttention && c.Recipe.Level.Attends() && slices.ContainsFunc(c.Aligned, otherWidth):
		return errors.New("--shared-attention needs sources of one hidden size")
	case c.Engine == settings.ORTTraining && frozen <= config.Layers:
		return orttraining.CheckSize(TrainedWeights(config, frozen))
	}
	return CheckFrozen(c.Student.Encoder, frozen)
}

// CheckFrozen refuses more frozen layers than the encoder has.
func CheckFrozen(model *checkpoint.Checkpoint, frozen int) error {
	if frozen > model.Config.Layers {
		return settings.Usagef("--freeze-layers is %d, but %s has %d layers", frozen, model.Name, model.Config.Layers)
	}
	return nil
}
