package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Evaluate scores a file of predictions or a model against gold tags. With neither, Gold
// is a conlleval file, which has gold and predicted tags in its last two columns.
type Evaluate struct {
	ModelOptions
	Task            corpus.Task
	Gold, Predicted corpus.File
	Model           string
	// Strict counts only entities that are valid IOB2.
	Strict bool
}

// Run returns the scores.
func (e Evaluate) Run(ctx context.Context) (eval.Scores, error) {
	var p settings.Problems
	p.Add("--task", checkTask(e.Task))
	p.Require(e.Gold.Path != "", "--gold is needed")
	p.Require(e.Model == "" || e.Predicted.Path == "", "give --pred or --model, not both")
	p.Require(!e.Strict || e.Task != corpus.POS && e.Task != corpus.Dep, "--strict is for --task ner")
	if err := p.Err(); err != nil {
		return eval.Scores{}, err
	}
	if e.Model != "" {
		return e.scoreModel(ctx)
	}
	gold, predicted, err := e.readFiles()
	if err != nil {
		return eval.Scores{}, err
	}
	return eval.Compare(e.Task, gold, predicted, e.Strict)
}

func (e Evaluate) readFiles() (gold, predicted *corpus.Corpus, err error) {
	if e.Predicted.Path == "" {
		return corpus.ReadScored(e.Gold, e.Task)
	}
	gold, err = corpus.ReadLabeled(e.Gold, e.Task)
	if err != nil {
		return nil, nil, err
	}
	predicted, err = corpus.ReadLabeled(e.Predicted, e.Task)
	return gold, predicted, err
}

func (e Evaluate) scoreModel(ctx context.Context) (_ eval.Scores, err error) {
	gold, err := corpus.ReadLabeled(e.Gold, e.Task)
	if err != nil {
		return eval.Scores{}, err
	}
	if err := eval.CheckTags(gold, e.Strict); err != nil {
		return eval.Scores{}, err
	}
	model, err := OpenModel(ctx, e.Model, e.ModelOptions)
	if err != nil {
		return eval.Scores{}, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if model.Task() != e.Task {
		return eval.Scores{}, fmt.Errorf("%s is a model for --task %s, not %s", e.Model, model.Task(), e.Task)
	}
	predictions, err := model.Tag(ctx, dataset.Words(gold.Sentences))
	if err != nil {
		return eval.Scores{}, err
	}
	if e.Strict {
		return eval.ScoreStrict(gold.WrittenTags(), eval.TagsOf(predictions)), nil
	}
	return eval.ScoreSentences(e.Task, gold.Sentences, predictions), nil
}
