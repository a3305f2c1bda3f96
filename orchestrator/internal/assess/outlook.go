// Package assess says what a model is worth when there is no test set, from its out-of-fold predictions of the labelled sentences.
package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// Evidence is what cross-validation found.
type Evidence struct {
	Task corpus.Task
	// Gold may have open words.
	Gold []corpus.Sentence
	// Before are the predictions of the sources together, if there are any. Folded are those of models that have seen the other folds.
	Before, Folded []corpus.Prediction
	// OnText has each fold's predictions for one sample of the unlabelled sentences, and BeforeOnText the sources'.
	OnText       [][]corpus.Prediction
	BeforeOnText []corpus.Prediction
}

// Expected is a model's score on the unlabelled text, in percent, with a 90% interval.
type Expected struct {
	Score float64 `json:"score"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Gain is how far that is above the sources together. LastGain is what the sentences of one fold add to the others.
	Gain     float64 `json:"gain"`
	LastGain float64 `json:"last_gain"`
	// Types has the folds' scores for each entity type.
	Types map[string]eval.TypeScores `json:"types,omitempty"`
	// Weakest are the labels that cost most, for how few examples they have.
	Weakest []string `json:"weakest,omitempty"`
}

// unlearnt is the F1 below which most of a type's entities are missed, and most guesses wrong.
const unlearnt = 20

// Advice says what the folds show about more labels. Two points of a curve can show that those pay, but not that they don't.
func (x Expected) Advice() (lines []string) {
	var byType, lacking []string
	for _, kind := range slices.Sorted(maps.Keys(x.Types)) {
		byType = append(byType, fmt.Sprintf("%s %.0f (%d labelled)", kind, x.Types[kind].F1, x.Types[kind].Gold))
		if x.Types[kind].F1 < unlearnt {
			lacking = append(lacking, kind)
		}
	}
	if len(byType) > 0 {
		lines = append(lines, "The F1 of each type in the folds, which had fewer sentences: "+strings.Join(byType, ", ")+".")
	}
	if len(lacking) > 0 {
		lines = append(lines, "The folds did not learn "+english.WordSeries(lacking, "and")+". Label more of those, or give a --word-list.")
	}
	if x.LastGain >= 1 {
		lines = append(lines, fmt.Sprintf("More labelled sentences look worthwhile: the folds gain about %.1f points from the sentences that each lacks.", x.LastGain))
	}
	if weak := slices.DeleteFunc(slices.Clone(x.Weakest), func(label string) bool { return slices.Contains(lacking, label) }); len(weak) > 0 {
		lines = append(lines, "Examples are most needed of "+strings.Join(weak, ", ")+".")
	}
	return lines
}

func (e Evidence) byLabel() map[string]eval.TypeScores {
	return eval.Test{Task: e.Task, Gold: e.Gold, SkipsOpen: true}.ByLabel(e.Folded)
}

// types leaves out any that no labelled sentence has.
func (e Evidence) types() map[string]eval.TypeScores {
	if e.Task != corpus.NER {
		return nil
	}
	types := e.byLabel()
	maps.DeleteFunc(types, func(_ string, scores eval.TypeScores) bool { return scores.Gold == 0 })
	return types
}

// weakest returns up to three labels that the folds get wrong more often than not, or far more often than the rest.
func (e Evidence) weakest() []string {
	byLabel, total := e.byLabel(), sum(tallies(e.Task, e.Gold, e.Folded, nil))
	missed := func(label string) int { return byLabel[label].Gold - byLabel[label].Correct }
	bound := min(0.5, 1.5*(1-total.correct()/total.gold))
	weak := slices.DeleteFunc(slices.Sorted(maps.Keys(byLabel)), func(label string) bool {
		return missed(label) < 3 || float64(missed(label)) <= bound*float64(byLabel[label].Gold)
	})
	slices.SortStableFunc(weak, func(a, b string) int { return missed(b) - missed(a) })
	return weak[:min(len(weak), 3)]
}
