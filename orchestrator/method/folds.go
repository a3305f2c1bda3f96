package method

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/outlook"
	"github.com/polyview/polyview/orchestrator/network"
)

const (
	// A fold takes a small part of the job's steps, and larger ones to make up for it.
	fewestFoldSteps, foldShare, foldPace = 10, 14, 2
	// The model reads that many sentences of the text, and the folds share out the first foldedText.
	modelText, foldedText = 180, 120
)

// CrossValidate predicts each labelled sentence with a model that has not trained on it. steps are those that the job's model took.
func (s Spec) CrossValidate(ctx context.Context, model network.Network, steps int) (outlook.Evidence, error) {
	e := outlook.Evidence{Task: s.Task, Gold: s.Data.Labeled}
	text := pick(s.Data.Unlabeled, shuffled(s)[:min(modelText, len(s.Data.Unlabeled))])
	if s.Stages == nil { // the model is a fixed combiner, which has seen none of them
		said, err := s.Combine(ctx, s.Level, slices.Concat(e.Gold, text))
		if err == nil {
			e.Before, e.Folded, e.FoldsOnText = said[:len(e.Gold)], said[:len(e.Gold)], said[len(e.Gold):]
		}
		return e, err
	}
	trial, err := s.Course("").Trial(ctx)
	if err != nil {
		return e, err
	}
	e.Before, err = s.readFast(ctx, trial.Base, e.Gold, "")
	if err != nil {
		return e, err
	}
	if len(s.Members) > 0 { // how sure a model from a bare encoder is depends on how long it trained
		e.ModelOnText, err = s.readFast(ctx, model, text, "")
		if err != nil {
			return e, err
		}
	}
	e.Folded, text = make([]corpus.Prediction, len(e.Gold)), text[:min(foldedText, len(text))]

	folds, foldOf := s.Settings.Folds, s.foldOf()
	for fold := range folds {
		held := slices.DeleteFunc(indices(len(e.Gold)), func(i int) bool { return foldOf[i] != fold })
		rest := slices.DeleteFunc(indices(len(e.Gold)), func(i int) bool { return foldOf[i] == fold })
		model, err := trial.Fit(ctx, fmt.Sprintf("fold %d of %d", fold+1, folds), pick(e.Gold, rest), max(steps/foldShare, fewestFoldSteps), foldPace)
		if err != nil {
			return e, err
		}
		said, err := s.readFast(ctx, model, slices.Concat(pick(e.Gold, held), text[fold*len(text)/folds:(fold+1)*len(text)/folds]), "")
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
