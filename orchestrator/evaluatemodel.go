package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// runModel tags the gold words or, for UD, the words that the model splits the gold text into.
func (e Evaluate) runModel(ctx context.Context, name string, gold eval.Gold, explain bool) (s system, err error) {
	tests, err := labelTests(gold)
	if err != nil {
		return s, err
	}
	found, err := e.locate(ctx, name)
	if err != nil {
		return s, err
	}
	found.scores, found.hasOwnWords = true, e.Task != corpus.UD
	words := gold.Corpus
	if found.hasTarget() && e.View != SourcesView {
		found.gold, explain = tests, false
	}
	if explain {
		s, err = e.explainSources(ctx, found, tests[e.Task])
	} else {
		s, words, err = e.tag(ctx, found, gold.Corpus)
	}
	if err != nil {
		return s, err
	}
	predicted := words
	if e.Task != corpus.UD { // the words are the gold corpus's own
		predicted = &corpus.Corpus{File: words.File, Sentences: slices.Clone(words.Sentences)}
	}
	for i, prediction := range s.Predictions {
		sentence := &predicted.Sentences[i]
		sentence.Tags, sentence.Heads, sentence.Morphology = prediction.Tags, prediction.Heads, prediction.Morphology
	}
	s.System, err = gold.Match(predicted, s.task)
	return s, err
}

// labelTests returns the gold labels for each task that a model may have.
func labelTests(gold eval.Gold) (map[corpus.Task]eval.Test, error) {
	if gold.Task != corpus.UD {
		test, err := eval.NewTest(gold.Task, gold.Corpus, gold.Strict)
		return map[corpus.Task]eval.Test{gold.Task: test}, err
	}
	tagged, err := gold.Corpus.WithUPOS()
	tests := map[corpus.Task]eval.Test{corpus.POS: {Task: corpus.POS, Gold: tagged.Sentences}}
	if gold.Corpus.Sentences[0].Heads != nil {
		tests[corpus.Dep] = eval.Test{Task: corpus.Dep, Gold: gold.Corpus.Sentences}
	}
	return tests, err
}

// splitText returns the CoNLL-U that predict would make of a treebank's text, without the labels.
func splitText(ctx context.Context, treebank *corpus.Corpus, model *Model) (*corpus.Corpus, error) {
	text, err := treebank.RawText()
	if err != nil {
		return nil, err
	}
	name := "the text of " + treebank.File.Name()
	split, err := corpus.ReadWords(corpus.File{Path: name, Content: text, Format: corpus.FormatText, Splitting: model.splitting})
	if err == nil {
		err = split.Recut(model.Cutter(ctx))
	}
	if err != nil {
		return nil, err
	}
	var written strings.Builder
	writer, err := corpus.NewWriter(&written, corpus.FormatCoNLLU)
	for i := 0; i < len(split.Sentences) && err == nil; i++ {
		err = writer.Write(split.Record(i))
	}
	if err != nil {
		return nil, err
	}
	return corpus.ReadWords(corpus.File{Path: name, Content: written.String(), Format: corpus.FormatCoNLLU})
}

// tag also returns the words that the model was given.
func (e Evaluate) tag(ctx context.Context, found located, gold *corpus.Corpus) (_ system, words *corpus.Corpus, err error) {
	model, err := found.open(ctx, e.ModelOptions, nil)
	if err != nil {
		return system{}, nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	task, asTagger := model.Task(), e.Task == corpus.POS && model.scheme.LabelsOf(ud.UPOS) != nil
	if asTagger || e.Task == corpus.UD && model.scheme != nil {
		task = e.Task
	}
	if err := e.checkTaskOf(found.name, task); err != nil {
		return system{}, nil, err
	}
	if words = gold; e.Task == corpus.UD {
		if words, err = splitText(ctx, gold, model); err != nil {
			return system{}, nil, err
		}
	}
	predictions, err := model.Tag(ctx, dataset.Words(words.Sentences))
	for i := 0; i < len(predictions) && asTagger; i++ {
		predictions[i] = corpus.Prediction{Tags: predictions[i].Column("UPOS")}
	}
	return system{Model: report.Model{Name: found.name, Predictions: predictions}, task: task}, words, err
}

func (e Evaluate) checkTaskOf(model string, task corpus.Task) error {
	switch {
	case e.Task == corpus.UD && task == corpus.NER:
		return fmt.Errorf("%s is a model for --task ner, and --task ud scores those for ud, pos and dep", model)
	case e.Task != corpus.UD && task != e.Task:
		return fmt.Errorf("%s is a model for --task %s, not %s", model, task, e.Task)
	}
	return nil
}

// inGoldLabels maps a model's labels to the gold file's, as a transfer maps a source's. It reports false if the model
// is to keep its own. One that polyview trained does unless a label has another name there: a label that the
// file merely lacks is then a mistake, as it was when the model was scored in training.
func (l located) inGoldLabels(model loaded) (loaded, bool) {
	test, isScored := l.gold[model.task]
	if !isScored || slices.ContainsFunc(model.labels, labels.IsPlaceholder) {
		return model, false
	}
	gold := labels.Target(model.task, dataset.Tags(test.Gold))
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
	explained := system{Model: report.Model{Name: found.name + ", aggregated view", Predictions: read.Aggregated}, task: model.task, trust: read.Trust}
	for k, predictions := range alone {
		explained.sources = append(explained.sources, report.Model{
			Name: model.sources[k].About().Name, Weight: new(read.MeanTrust(k, len(alone))), Scores: new(test.Score(predictions)), Predictions: predictions,
		})
	}
	return explained, err
}
