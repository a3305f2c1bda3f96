package method

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/outlook"
)

const (
	// A fold takes a small part of the job's steps, and larger ones to make up for it.
	fewestFoldSteps, foldShare, foldPace = 10, 14, 2
	// comparedSentences of the text show how much harder the labelled ones are.
	comparedSentences = 120
)

// CrossValidate predicts each labelled sentence with a model that has not trained on it. steps are those that the job took.
func (s Spec) CrossValidate(ctx context.Context, steps int) (outlook.Evidence, error) {
	e := outlook.Evidence{Task: s.Task, Gold: s.Data.Labeled}
	both := slices.Concat(s.Data.Labeled, pick(s.Data.Unlabeled, shuffled(s)[:min(comparedSentences, len(s.Data.Unlabeled))]))
	if s.Stages == nil { // the model is a fixed combiner, which has seen none of them
		said, err := s.Combine(ctx, s.Level, e.Gold)
		e.Before, e.Folded = said, said
		return e, err
	}
	trial, err := s.Course("").Trial(ctx)
	if err != nil {
		return e, err
	}
	before, err := s.readFast(ctx, trial.Base, both, "")
	if err != nil {
		return e, err
	}
	e.Before, e.Text, e.Folded = before[:len(e.Gold)], before[len(e.Gold):], make([]corpus.Prediction, len(e.Gold))

	folds, foldOf := s.Settings.Folds, s.foldOf()
	for fold := range folds {
		held := slices.DeleteFunc(indices(len(e.Gold)), func(i int) bool { return foldOf[i] != fold })
		rest := slices.DeleteFunc(indices(len(e.Gold)), func(i int) bool { return foldOf[i] == fold })
		model, err := trial.Fit(ctx, fmt.Sprintf("fold %d of %d", fold+1, folds), pick(e.Gold, rest), max(steps/foldShare, fewestFoldSteps), foldPace)
		if err != nil {
			return e, err
		}
		said, err := s.readFast(ctx, model, pick(e.Gold, held), "")
		if err != nil {
			return e, err
		}
		for i, index := range held {
			e.Folded[index] = said[i]
		}
	}
	return e, nil
}

// CanCrossValidate reports whether every fold would have some different sentences.
func (s Spec) CanCrossValidate() bool {
	different := map[string]bool{}
	for _, sentence := range s.Data.Labeled {
		different[sentence.Key()] = true
	}
	return s.Settings.Folds > 0 && len(different) >= 3*s.Settings.Folds
}

// foldOf deals the labelled sentences out in turn. Copies of one stay together, or each would train the model that scores the other.
func (s Spec) foldOf() []int {
	folds, byKey := make([]int, len(s.Data.Labeled)), map[string]int{}
	for i, sentence := range s.Data.Labeled {
		if _, seen := byKey[sentence.Key()]; !seen {
			byKey[sentence.Key()] = len(byKey) % s.Settings.Folds
		}
		folds[i] = byKey[sentence.Key()]
	}
	return folds
}
