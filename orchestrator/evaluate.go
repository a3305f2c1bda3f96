package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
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
	var c checks
	oneOf(&c, "--task", e.Task, corpus.NER, corpus.POS, corpus.Dep)
	c.require(e.Gold.Path != "", "--gold is needed")
	c.require(e.Model == "" || e.Predicted.Path == "", "give --pred or --model, not both")
	c.require(!e.Strict || e.Task != corpus.POS && e.Task != corpus.Dep, "--strict is for --task ner")
	if err := c.err(); err != nil {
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
	if gold, err = corpus.ReadLabeled(e.Gold, e.Task); err != nil {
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
	predictions, err := model.Tag(ctx, wordsOf(wrap(gold.Sentences)))
	if err != nil {
		return eval.Scores{}, err
	}
	if e.Strict {
		return eval.ScoreStrict(gold.WrittenTags(), predictedTags(predictions)), nil
	}
	return scorePredictions(e.Task, wrap(gold.Sentences), predictions), nil
}
