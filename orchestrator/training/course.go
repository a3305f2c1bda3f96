// Package training is the one training loop. It runs a recipe's stages, saves and resumes them, and counts their work.
// It knows no method and no stage by name.
package training

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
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
	Start  start.Start

	LogPath, StatePath string
	SaveEvery          time.Duration
}

// Trains reports whether the model has a target view.
func (c Course) Trains() bool { return len(c.Recipe.Stages) > 0 }

// NewView returns the model's aggregated view, untrained, or nil if it has none.
func (c Course) NewView() *aggregation.View {
	if c.Recipe.Level == "" {
		return nil
	}
	view := c.View(c.Recipe.Level)
	view.SharedAttention = c.Recipe.SharedAttention
	if c.Trains() {
		view.Initialize(c.Start.Encoder.Config.Hidden)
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
	return lesson.Finder{Inputs: c.Inputs, Seed: c.Recipe.Settings.Seed}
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
	for i := len(c.Data.Labeled); i < len(examples); i++ {
		examples[i].Borrowed = examples[i].Gold != nil
	}
	run := Run{
		Network: n, Examples: Divide(examples), Stages: stages, Settings: c.Recipe.Settings, MultiView: c.Recipe.MultiView,
		Runtime: c.TrainedOn, Engine: c.Engine, Precision: c.TrainedIn(n.Encoder.Config),
	}
	run.Settings.Seed += uint64(number) << 32
	if n.Head() == task.Tagger && !run.Settings.FirstPieces {
		run.Continued = c.Labels
	}
	run.Steps = run.Plan()
	return run, err
}

// Work is what a course expects to do.
type Work struct {
	Runs, Steps int
	// Pieces are those of all steps, and LargestBatch those of one.
	Pieces, LargestBatch int
	// SourcesRead and LearnersRead are the sentences that those run on outside the steps.
	SourcesRead, LearnersRead []corpus.Sentence
}

// Work plans each stage with its expected lesson. It runs no model.
func (c Course) Work(ctx context.Context) (w Work) {
	for number, stages := range c.runs() {
		expected, sourcesRead, learnersRead := c.lessons().Expect(stages[0].Text, c.Recipe.Learners())
		sentences := c.sentences(stages[0], expected)
		run, _ := c.plan(ctx, number, stages, network.Network{Heads: task.HeadsFor(c.Task), Encoder: c.Start.Encoder}, sentences) // only a source can fail
		sizes := network.Sizes(run.Examples)
		for _, step := range run.Steps {
			batch := 0
			for _, example := range step.Examples {
				batch += sizes[example]
			}
			w.Pieces, w.LargestBatch = w.Pieces+batch, max(w.LargestBatch, batch)
		}
		if stages[0].Loss != nil {
			sourcesRead = slices.Concat(sentences, c.Data.Dev)
		}
		w.Runs, w.Steps = w.Runs+1, w.Steps+len(run.Steps)
		w.SourcesRead, w.LearnersRead = append(w.SourcesRead, sourcesRead...), append(w.LearnersRead, learnersRead...)
	}
	scorings := min(max(c.Recipe.Settings.Epochs, 1), w.Steps/devInterval) + 1
	w.LearnersRead = append(w.LearnersRead, slices.Repeat(c.Data.Dev, scorings)...)
	return w
}

// Check refuses a recipe that the encoder, the sources or the engine can't follow.
func (c Course) Check() error {
	config, frozen := c.Start.Encoder.Config, c.Recipe.Settings.FreezeLayers
	otherWidth := func(s aggregation.Source) bool { return s.Hidden != c.Aligned[0].Hidden }
	switch {
	case c.Recipe.SharedAttention && c.Recipe.Level.Attends() && slices.ContainsFunc(c.Aligned, otherWidth):
		return errors.New("--shared-attention needs sources of one hidden size")
	case c.Engine == settings.ORTTraining && frozen <= config.Layers:
		return orttraining.CheckSize(TrainedWeights(config, frozen))
	}
	return CheckFrozen(c.Start.Encoder, frozen)
}

// CheckFrozen refuses more frozen layers than the encoder has.
func CheckFrozen(model *checkpoint.Checkpoint, frozen int) error {
	if frozen > model.Config.Layers {
		return settings.Usagef("--freeze-layers is %d, but %s has %d layers", frozen, model.Name, model.Config.Layers)
	}
	return nil
}
