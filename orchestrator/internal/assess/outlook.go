// Package assess says what a model is worth when there is no test set, from its out-of-fold predictions of the labelled sentences.
package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// Evidence is what cross-validation found.
type Evidence struct {
	Task corpus.Task
	// Gold may have open words.
	Gold []corpus.Sentence
	// Before are the predictions of a model that has seen no labelled sentence, and Folded those of models that have seen the other folds.
	Before, Folded []corpus.Prediction
	// Student, if set, has the predictions of a model that is better than the folds', but whose teacher had seen the labels.
	Student []corpus.Prediction
	// FoldsOnText and ModelOnText are predictions for a sample of the unlabelled sentences.
	// The model's are left out where its confidence is no known sign of its score.
	FoldsOnText, ModelOnText []corpus.Prediction
}

// Expected is a model's score on the unlabelled text, in percent, with a 90% interval.
type Expected struct {
	Score float64 `json:"score"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Gain is what the labelled sentences added in the folds, which tells whether more would pay.
	Gain float64 `json:"gain"`
	// Weakest are the labels that cost most, for how few examples they have.
	Weakest []string `json:"weakest,omitempty"`
}

// Advice says whether more labels look worthwhile.
func (x Expected) Advice() string {
	advice := "More labelled sentences look worthwhile: those so far added %.0f points."
	if x.Gain < 2 || x.Gain < 0.1*(100-x.Score) {
		advice = "More labelled sentences may add little: those so far added %.0f points. Try a closer source too."
	}
	advice = fmt.Sprintf(advice, max(x.Gain, 0))
	if len(x.Weakest) > 0 {
		advice += " Examples are most needed of " + strings.Join(x.Weakest, ", ") + "."
	}
	return advice
}

// weakest returns up to three labels that the folds get wrong more often than not, or far more often than the rest.
func (e Evidence) weakest() []string {
	byLabel, total := eval.Test{Task: e.Task, Gold: e.Gold, SkipsOpen: true}.ByLabel(e.Folded), sum(e.tallies(e.Gold, e.Folded))
	missed := func(label string) int { return byLabel[label].Gold - byLabel[label].Correct }
	bound := min(0.5, 1.5*(1-total.correct/total.gold))
	weak := slices.DeleteFunc(slices.Sorted(maps.Keys(byLabel)), func(label string) bool {
		return missed(label) < 3 || float64(missed(label)) <= bound*float64(byLabel[label].Gold)
	})
	slices.SortStableFunc(weak, func(a, b string) int { return missed(b) - missed(a) })
	return weak[:min(len(weak), 3)]
}
