package training

import (
	"context"
	"maps"
	"math/rand/v2"
	"reflect"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/lesson"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// A rehearsal gets one part in rehearsalShare of what the first stage learns from besides the labelled sentences, if that makes fewestRehearsed steps.
const rehearsalShare, fewestRehearsed = 4, 10

// Rehearse starts the first learner anew, and gives it a short version of its first stage without the labelled sentences.
func (c Course) Rehearse(ctx context.Context) (network.Network, error) {
	c.Data.Labeled = nil
	stage := c.Recipe.Stages[0]
	base, err := c.Start.Network(c.Task, c.Labels, c.Recipe.Settings.Seed)
	expected, _, _ := c.lessons().Expect(stage.Text, 1)
	if err != nil || stage.Epochs*len(c.sentences(stage, expected))/rehearsalShare < fewestRehearsed*c.Recipe.Settings.BatchSize {
		return base, err
	}
	taught := base
	taught.Sources = c.NewView()
	found, err := c.lessons().Find(ctx, stage, []network.Network{base}, taught.Sources, lesson.Lesson{})
	if err != nil {
		return base, err
	}
	sentences := c.sentences(stage, found.Sentences(c.Data.Unlabeled, 0))
	rand.New(rand.NewPCG(c.Recipe.Settings.Seed, 5)).Shuffle(len(sentences), reflect.Swapper(sentences))
	sentences = sentences[:min(len(sentences), stage.Epochs*len(sentences)/rehearsalShare)]
	stage.Name, stage.Epochs = "rehearsing", max(stage.Epochs/rehearsalShare, 1)
	return base, c.try(ctx, stage, taught, sentences)
}

// Fit returns a copy of a model after that many steps on some labelled sentences, at that multiple of the rates.
func (c Course) Fit(ctx context.Context, model network.Network, name string, labeled []corpus.Sentence, steps int, pace float64) (network.Network, error) {
	model.Target = new(*model.Target)
	c.Data.Labeled, model.Target.Weights = labeled, maps.Clone(model.Target.Weights)
	for name, weight := range model.Target.Weights {
		if name != encoder.PieceTable || c.Recipe.Settings.FreezeLayers == 0 { // a frozen table is most of the weights, and can be shared
			model.Target.Weights[name] = weight.Clone()
		}
	}
	c.Recipe.Settings.LearningRate *= pace
	c.Recipe.Settings.HeadRate *= pace
	return model, c.try(ctx, recipe.Stage{Name: name, Steps: steps}, model, labeled)
}

// try trains with no log and no saved state.
func (c Course) try(ctx context.Context, stage recipe.Stage, n network.Network, sentences []corpus.Sentence) error {
	run, err := c.plan(ctx, 0, []recipe.Stage{stage}, n, sentences)
	if err != nil {
		return err
	}
	advance := c.Host.StageFrom(stage.Name, "steps", 0, len(run.Steps))
	run.AfterStep = func(Record) error {
		advance(1)
		return nil
	}
	return run.Train(ctx)
}
