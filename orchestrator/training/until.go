package training

import (
	"context"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// watch is what the checks of a stage that ends by itself have found.
type watch struct {
	// CheckedAt is the step of the last check.
	CheckedAt int `json:"checked_at,omitempty"`
	recipe.Checks
	// End is the stage's length, once that is known.
	End int `json:"end,omitempty"`
}

// watcher ends a stage when its model has learnt what there is to learn.
type watcher struct {
	*watch
	inputs.Inputs
	stage recipe.Stage
	model network.Network
	// unseen are unlabelled sentences that the stage does not train on, unless it has too few to spare.
	unseen []corpus.Sentence
}

// check returns the stage's length, or 0 while that is open. It calls fetch before it reads the weights.
func (w watcher) check(ctx context.Context, done int, fetch func() error) (int, error) {
	if w.End > 0 || done%w.stage.Until.Interval() != 0 || done <= w.CheckedAt {
		return w.End, nil
	}
	if err := fetch(); err != nil {
		return 0, err
	}
	score, err := w.score(ctx, done)
	if err != nil {
		return 0, err
	}
	w.CheckedAt, w.End = done, w.stage.EndAfter(done, score, &w.Checks)
	return w.End, nil
}

// score is the mean of how well the model agrees with each thing that it learns from: its teachers, and the gold labels.
func (w watcher) score(ctx context.Context, done int) (float64, error) {
	if w.stage.Until == recipe.Fits {
		return w.fit(ctx)
	}
	model, teachers := w.Fast(w.model), *w.model.Sources
	teachers.Apart, model.Sources = true, &teachers
	agreement, err := w.against(ctx, model, dataset.Unlabeled(w.unseen))
	if err != nil {
		return 0, err
	}
	w.Host.Say("step %d: the model has %.1f %s against its teachers", done, agreement, eval.Measure(w.Task))
	if w.model.Taggers != nil {
		onTags, err := w.againstTaggers(ctx)
		if err != nil {
			return 0, err
		}
		agreement = (agreement + onTags) / 2
	}
	if w.stage.Mu == 0 || w.stage.Loss.Target == 0 {
		return agreement, nil
	}
	fit, err := w.fit(ctx)
	return (agreement + fit) / 2, err
}

// againstTaggers scores a parser's UPOS by the mean of those that teach it.
func (w watcher) againstTaggers(ctx context.Context) (float64, error) {
	mean, err := w.Taggers.Combine(ctx, aggregation.Uniform, w.unseen)
	if err != nil {
		return 0, err
	}
	own, err := w.Taggers.Read(ctx, w.model.TaggerIn(w.TrainedIn(w.model.Encoder.Config)), w.unseen, "")
	if err != nil {
		return 0, err
	}
	gold := dataset.Unlabeled(w.unseen)
	for i := range gold {
		gold[i].Tags = mean[i].Tags
	}
	return eval.ScoreSentences(corpus.POS, gold, own.Target).Headline(), nil
}

// fit is the model's score on the labelled sentences.
func (w watcher) fit(ctx context.Context) (float64, error) {
	const enough = 200
	return w.against(ctx, w.Fast(w.model), w.Data.Labeled[:min(len(w.Data.Labeled), enough)])
}

// against scores a target view by the sentences' labels, or by its aggregated view if it has one. With nothing to find, that is 100.
// Of several columns the worst counts.
func (w watcher) against(ctx context.Context, model network.Network, gold []corpus.Sentence) (float64, error) {
	read, err := w.Read(ctx, model, gold, "")
	if err != nil {
		return 0, err
	}
	for i, said := range read.Aggregated {
		gold[i].Tags, gold[i].Heads = said.Tags, said.Heads
	}
	test := eval.Test{Task: w.Task, Gold: gold, SkipsOpen: true}
	if len(test.ByLabel(read.Target)) == 0 {
		return 100, nil
	}
	return min(test.Score(read.Target).Headline(), eval.ScoreColumns(gold, read.Target).Lowest()), nil
}
