package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

func (e Evaluate) runModel(ctx context.Context, name string, test eval.Test, explain bool) (_ system, err error) {
	found, err := e.locate(ctx, name)
	if err != nil {
		return system{}, err
	}
	found.scores = true
	if found.hasTarget() && e.View != SourcesView {
		found.gold = &test
	} else if explain {
		return e.explainSources(ctx, found, test)
	}
	model, err := found.open(ctx, e.ModelOptions, nil)
	if err != nil {
		return system{}, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if err := e.checkTaskOf(name, model.Task()); err != nil {
		return system{}, err
	}
	predictions, err := model.Tag(ctx, dataset.Words(test.Gold))
	return system{Model: report.Model{Name: name, Predictions: predictions}}, err
}

func (e Evaluate) checkTaskOf(model string, task corpus.Task) error {
	if task != e.Task {
		return fmt.Errorf("%s is a model for --task %s, not %s", model, task, e.Task)
	}
	return nil
}

// inGoldLabels maps a model's labels to the gold file's, as a transfer maps a source's. It reports false if the model
// is to keep its own. One that polyview trained does unless a label has another name there: a label that the
// file merely lacks is then a mistake, as it was when the model was scored in training.
func (l located) inGoldLabels(model loaded) (loaded, bool) {
	if l.gold == nil || l.gold.Task != model.task || slices.ContainsFunc(model.labels, labels.IsPlaceholder) {
		return model, false
	}
	gold := labels.Target(model.task, dataset.Tags(l.gold.Gold))
	mapping, err := labels.Map(model.task, model.labels, gold)
	keepsNames := slices.EqualFunc(model.labels, mapping, func(own, mapped string) bool {
		return mapped == "" || mapped == labels.Outside || corpus.BaseRelation(mapped) == corpus.BaseRelation(own)
	})
	if err != nil || l.made != nil && keepsNames {
		return model, false
	}
	l.host.Say("%s: %s", l.name, mapping.Describe(model.task, model.Encoder.Labels, gold))
	model.labels, model.aligner = gold, new(labels.NewAligner(model.task, mapping, gold, l.made != nil))
	return model, true
}

// explainSources runs the aggregated view as the scoring of a transfer does, and each source alone.
func (e Evaluate) explainSources(ctx context.Context, found located, test eval.Test) (_ system, err error) {
	found.host, err = found.host.SelectDevice(ctx)
	if err != nil {
		return system{}, err
	}
	model, err := found.loadView(ctx, e.ModelOptions, false)
	if err != nil {
		return system{}, err
	}
	defer func() { err = errors.Join(err, model.sources.Close()) }()
	if err := e.checkTaskOf(found.name, model.task); err != nil {
		return system{}, err
	}
	runner := model.runner(found.host)
	read, err := runner.Read(ctx, model.Network, test.Gold, "tagging")
	if err != nil {
		return system{}, err
	}
	alone, err := runner.Alone(ctx, test.Gold)
	explained := system{Model: report.Model{Name: found.name + ", aggregated view", Predictions: read.Aggregated}, trust: read.Trust}
	for k, predictions := range alone {
		explained.sources = append(explained.sources, report.Model{
			Name: model.sources[k].About().Name, Weight: new(read.MeanTrust(k, len(alone))), Scores: new(test.Score(predictions)), Predictions: predictions,
		})
	}
	return explained, err
}
