package training

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/lesson"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// A rehearsal gets one part in rehearsalShare of what the first stage learns from besides the labelled sentences, if that makes fewestRehearsed steps.
const rehearsalShare, fewestRehearsed = 4, 10

// Rehearse starts the student anew, and gives it a short version of what it first learns from besides the labelled sentences.
func (c Course) Rehearse(ctx context.Context) (network.Network, error) {
	c.Data.Labeled = nil
	base, err := c.NewLearner(0)
	at := slices.IndexFunc(c.Recipe.Stages, func(stage recipe.Stage) bool { return stage.Learner == 0 })
	if err != nil || at < 0 || c.Recipe.Stages[at].Loss != nil && base.Sources == nil { // the last has only word lists to teach it
		return base, err
	}
	stage := c.Recipe.Stages[at]
	expected, _, _ := c.lessons().Expect(stage.Text, 1)
	if stage.Until == recipe.Agrees && !c.Student.Kind.IsTrained() {
		stage.Until, stage.Steps, stage.Epochs = "", 0, max(stage.Steps*c.Recipe.Learners[0].Settings.BatchSize/len(expected), 1)
	}
	if stage.Epochs*len(c.sentences(stage, expected))/rehearsalShare < fewestRehearsed*c.Recipe.Learners[0].Settings.BatchSize {
		return base, nil
	}
	found, err := c.lessons().Find(ctx, stage, []network.Network{base}, base.Sources, lesson.Lesson{})
	if err != nil {
		return base, err
	}
	sentences := c.sentences(stage, found.Sentences(c.Data.Unlabeled, 0))
	rand.New(rand.NewPCG(c.seed(), 5)).Shuffle(len(sentences), reflect.Swapper(sentences))
	sentences = sentences[:min(len(sentences), stage.Epochs*len(sentences)/rehearsalShare)]
	stage.Name, stage.Epochs = "rehearsing", max(stage.Epochs/rehearsalShare, 1)
	return base, c.try(ctx, stage, base, sentences)
}

// Fit returns a copy of the student after that many steps on some labelled sentences, at that multiple of the rates.
func (c Course) Fit(ctx context.Context, student network.Network, name string, labeled []corpus.Sentence, steps int, pace float64) (network.Network, error) {
	faster, model := c.Recipe.Learners[0], c.copyOf(0, student)
	faster.Settings.LearningRate *= pace
	faster.Settings.HeadRate *= pace
	c.Data.Labeled, c.Recipe.Learners = labeled, []recipe.Learner{faster}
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
