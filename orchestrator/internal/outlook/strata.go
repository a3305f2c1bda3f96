package outlook

import (
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// confidenceBounds part the words by how sure a model is of them.
var confidenceBounds = []float32{0.5, 0.8, 0.95}

// strata has a tally for each degree of confidence, and for entities apart from the words outside them.
type strata [8]tally

// tally counts words, and the items that a score is about.
type tally struct{ words, gold, predicted, correct float64 }

func stratumOf(task corpus.Task, prediction corpus.Prediction, word int) int {
	degree, _ := slices.BinarySearch(confidenceBounds, prediction.Confidences[word])
	if task == corpus.NER && prediction.Tags[word] != labels.Outside {
		return 4 + degree
	}
	return degree
}

// item is an entity, or a word's tag or arc.
type item struct {
	label            string
	start, end, head int
}

// items leaves out whatever touches an open word.
func items(task corpus.Task, gold corpus.Sentence, said corpus.Prediction) (found []item) {
	if task == corpus.NER {
		for _, span := range corpus.Spans(said.Tags) {
			if !slices.Contains(gold.Tags[span.Start:span.End], corpus.Open) {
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
		if !dataset.IsOpen(gold, word) {
			found = append(found, one)
		}
	}
	return found
}

func asPrediction(gold corpus.Sentence) corpus.Prediction {
	return corpus.Prediction{Tags: gold.Tags, Heads: gold.Heads}
}

// tallies returns each sentence's. An item counts in the stratum of its first word.
func (e Evidence) tallies(predictions []corpus.Prediction) []strata {
	all := make([]strata, len(e.Gold))
	for i, gold := range e.Gold {
		of := func(word int) *tally { return &all[i][stratumOf(e.Task, e.Before[i], word)] }
		for word := range gold.Words {
			if !dataset.IsOpen(gold, word) {
				of(word).words++
			}
		}
		wanted := items(e.Task, gold, asPrediction(gold))
		for _, one := range wanted {
			of(one.start).gold++
		}
		for _, one := range items(e.Task, gold, predictions[i]) {
			of(one.start).predicted++
			if slices.Contains(wanted, one) {
				of(one.start).correct++
			}
		}
	}
	return all
}

func sum(all []strata, chosen []int) (total strata) {
	for _, sentence := range chosen {
		for s, t := range all[sentence] {
			total[s] = tally{total[s].words + t.words, total[s].gold + t.gold, total[s].predicted + t.predicted, total[s].correct + t.correct}
		}
	}
	return total
}

func (s strata) words() (count float64) {
	for _, t := range s {
		count += t.words
	}
	return count
}

// scoreLike is the F1 that the tallies would have with the text's share of each stratum. For tags and arcs that is their accuracy.
func (s strata) scoreLike(text strata) float64 {
	const evenWords = 3 // keep the weight of a thin stratum near one
	var correct, both float64
	for i, t := range s {
		weight := 1.0
		if text.words() > 0 {
			weight = (text[i].words/text.words()*s.words() + evenWords) / (t.words + evenWords)
		}
		correct, both = correct+weight*t.correct, both+weight*(t.gold+t.predicted)
	}
	if both == 0 {
		return 0
	}
	return 200 * correct / both
}
