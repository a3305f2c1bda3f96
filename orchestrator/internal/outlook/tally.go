package outlook

import (
	"math"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// item is an entity, or a word's tag or arc.
type item struct {
	label            string
	start, end, head int
}

// items leaves out whatever touches an open word of gold, which may be empty.
func items(task corpus.Task, gold corpus.Sentence, said corpus.Prediction) (found []item) {
	if task == corpus.NER {
		for _, span := range corpus.Spans(said.Tags) {
			if gold.Tags == nil || !slices.Contains(gold.Tags[span.Start:span.End], corpus.Open) {
				found = append(found, item{label: span.Type, start: span.Start, end: span.End})
			}
		}
		return found
	}
	for word, tag := range said.Tags {
		one := item{label: tag, start: word, end: word + 1}
		if task == corpus.Dep {
			one.label, one.head = corpus.BaseRelation(tag), said.Heads[word]
		}
		if gold.Tags == nil || !dataset.IsOpen(gold, word) {
			found = append(found, one)
		}
	}
	return found
}

func asPrediction(gold corpus.Sentence) corpus.Prediction {
	return corpus.Prediction{Tags: gold.Tags, Heads: gold.Heads}
}

// tally counts items. sure sums the predicted ones' confidences, each that of its least sure word.
type tally struct{ gold, predicted, correct, sure float64 }

// tallies returns each sentence's. Unlabelled sentences have no gold.
func (e Evidence) tallies(labeled []corpus.Sentence, predictions []corpus.Prediction) []tally {
	all := make([]tally, len(predictions))
	for i, said := range predictions {
		var gold corpus.Sentence
		if labeled != nil {
			gold = labeled[i]
		}
		wanted := items(e.Task, gold, asPrediction(gold))
		all[i].gold = float64(len(wanted))
		for _, one := range items(e.Task, gold, said) {
			all[i].predicted++
			all[i].sure += float64(slices.Min(said.Confidences[one.start:one.end]))
			if slices.Contains(wanted, one) {
				all[i].correct++
			}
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
