package assess

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

const (
	// A fold takes a small part of the job's steps, and larger ones to make up for it.
	fewestFoldSteps, foldShare, foldPace = 10, 14, 2
	// The model reads that many sentences of the text, and the folds share out the first foldedText.
	modelText, foldedText = 180, 120
)

// CrossValidate predicts each labelled sentence with a model that has not trained on it. After a contest, that has been done.
func CrossValidate(ctx context.Context, c training.Course, model network.Network, history training.History, folds int, seed uint64) (Evidence, error) {
	e := Evidence{Task: c.Task, Gold: c.Data.Labeled}
	text := dataset.Pick(c.Data.Unlabeled, c.Data.Drawn(modelText, seed))
	if !c.Trains() { // the model is a fixed combiner, which has seen none of them
		said, err := c.Combine(ctx, c.Recipe.Level, slices.Concat(e.Gold, text))
		if err == nil {
			e.Before, e.Folded, e.FoldsOnText = said[:len(e.Gold)], said[:len(e.Gold)], said[len(e.Gold):]
		}
		return e, err
	}
	base, err := before(ctx, c, history)
	if err != nil {
		return e, err
	}
	e.Before, err = c.ReadFast(ctx, base, e.Gold, "")
	if err != nil {
		return e, err
	}
	if c.StartOf(history.Kept).Kind.IsTrained() { // how sure a model from a bare encoder is depends on how long it trained
		e.ModelOnText, err = c.ReadFast(ctx, model, text, "")
		if err != nil {
			return e, err
		}
	}
	if history.HeldOut != nil {
		e.Folded, e.FoldsOnText, e.Student = history.HeldOut.Labeled, history.HeldOut.Text, history.HeldOut.Student
		return e, nil
	}
	e.Folded, text = make([]corpus.Prediction, len(e.Gold)), text[:min(foldedText, len(text))]

	for fold := range folds {
		rest, held := dataset.Fold(e.Gold, fold, folds)
		model, err := c.Fit(ctx, base, fmt.Sprintf("fold %d of %d", fold+1, folds), dataset.Pick(e.Gold, rest), max(history.Steps/foldShare, fewestFoldSteps), foldPace)
		if err != nil {
			return e, err
		}
		said, err := c.ReadFast(ctx, model, slices.Concat(dataset.Pick(e.Gold, held), text[fold*len(text)/folds:(fold+1)*len(text)/folds]), "")
		if err != nil {
			return e, err
		}
		for i, index := range held {
			e.Folded[index] = said[i]
		}
		e.FoldsOnText = append(e.FoldsOnText, said[len(held):]...)
	}
	return e, nil
}

// CanCrossValidate reports whether every fold would have some different sentences.
func CanCrossValidate(labeled []corpus.Sentence, folds int) bool {
	return folds > 0 && dataset.Different(labeled) >= 3*folds
}

// before returns a model that has seen no labelled sentence: after a contest, the best soup as it started.
func before(ctx context.Context, c training.Course, history training.History) (network.Network, error) {
	if history.HeldOut != nil {
		return c.NewLearner(1)
	}
	return c.Rehearse(ctx)
}
