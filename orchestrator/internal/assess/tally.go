package assess

import (
	"math"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// tally counts items. sure sums the predicted ones' confidences, each that of its least sure word.
type tally struct{ gold, predicted, correct, sure float64 }

// tallies returns each sentence's. Unlabelled sentences have no gold.
func (e Evidence) tallies(labeled []corpus.Sentence, predictions []corpus.Prediction) []tally {
	all := make([]tally, len(predictions))
	for i, said := range predictions {
		gold := corpus.Sentence{Tags: said.Tags, Heads: said.Heads}
		if labeled != nil {
			gold = labeled[i]
		}
		test := eval.Test{Task: e.Task, Gold: []corpus.Sentence{gold}, SkipsOpen: true}
		for _, counts := range test.ByLabel(predictions[i : i+1]) {
			all[i] = all[i].plus(tally{float64(counts.Gold), float64(counts.Predicted), float64(counts.Correct), 0})
		}
		_, predicted := test.Items(gold, said)
		for _, item := range predicted {
			all[i].sure += float64(slices.Min(said.Confidences[item.Start:item.End]))
		}
	}
	return all
}

func (t tally) plus(other tally) tally {
	return tally{t.gold + other.gold, t.predicted + other.predicted, t.correct + other.correct, t.sure + other.sure}
}

func sum(all []tally) (total tally) {
	for _, t := range all {
		total = total.plus(t)
	}
	return total
}

// score is the log-odds of the F1, which for tags and arcs is their accuracy. Half an item on each side keeps it finite.
func (t tally) score() float64 { return logOdds((t.correct + 0.5) / ((t.gold+t.predicted)/2 + 1)) }

// binomialError is the score's, if each item were drawn alone.
func (t tally) binomialError() float64 {
	return math.Sqrt(1/(t.correct+0.5) + 1/((t.gold+t.predicted)/2-t.correct+0.5))
}

// confidence is the log-odds of the mean.
func (t tally) confidence() float64 { return logOdds((t.sure + 0.5) / (t.predicted + 1)) }
