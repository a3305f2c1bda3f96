package assess

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/training"
)

// textSentences are read by every fold.
const textSentences = 128

// CrossValidate does the job again for each fold, without that part of every corpus. So no labelled sentence has
// shaped the model that predicts it, nor any of its teachers.
func CrossValidate(ctx context.Context, c training.Course, history training.History, folds int, seed uint64) (e Evidence, err error) {
	e = Evidence{Task: c.Task, Gold: c.Data.Labeled}
	text := dataset.Pick(c.Data.Unlabeled, c.Data.Drawn(textSentences, seed))
	if len(c.Sources) > 0 {
		level := aggregation.Uniform
		if !c.Trains() {
			level = c.Recipe.Level
		}
		said, err := c.Combine(ctx, level, slices.Concat(e.Gold, text))
		if err != nil {
			return e, err
		}
		e.Before, e.BeforeOnText = said[:len(e.Gold)], said[len(e.Gold):]
	}
	if !c.Trains() { // the model is that combiner, which has seen none of them
		e.Folded, e.OnText = e.Before, [][]corpus.Prediction{e.BeforeOnText}
		return e, nil
	}
	e.Folded, c.Recipe = make([]corpus.Prediction, len(e.Gold)), c.Recipe.ForFold(history.Kept, folds, history.Lengths)
	for fold := range folds {
		lesser := c
		var held []int
		lesser.Data.Sentences, held = c.Data.Without(fold, folds)
		model, err := lesser.Try(ctx, fmt.Sprintf("fold %d of %d", fold+1, folds), history.Kept)
		if err != nil {
			return e, err
		}
		said, err := c.ReadFast(ctx, model, slices.Concat(dataset.Pick(e.Gold, held), text), "")
		if err != nil {
			return e, err
		}
		for i, index := range held {
			e.Folded[index] = said[i]
		}
		e.OnText = append(e.OnText, said[len(held):])
	}
	return e, nil
}

// CanCrossValidate reports whether every fold would have some different sentences.
func CanCrossValidate(labeled []corpus.Sentence, folds int) bool {
	return folds > 0 && dataset.Different(labeled) >= 3*folds
}
