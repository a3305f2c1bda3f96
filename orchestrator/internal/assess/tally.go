package assess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
)

// A predicted item is these numbers. All but the last need no label.
const (
	one = iota
	ownConfidence
	sourcesConfidence
	isCorrect
	itemSize
)

// tally is all that a score and its regression need to know of some sentences.
type tally struct {
	gold float64
	// doubtOutside sums the doubt of the words that were left outside every entity.
	doubtOutside float64
	// products sums, over the predicted items, those of each two of their numbers.
	products [itemSize][itemSize]float64
}

// tallies returns each sentence's. Unlabelled sentences have no gold, and a job may have no sources.
func tallies(task corpus.Task, labeled []corpus.Sentence, predictions, ofSources []corpus.Prediction) []tally {
	all := make([]tally, len(predictions))
	for i, said := range predictions {
		sentence, sources := corpus.Sentence{Tags: said.Tags, Heads: said.Heads}, said
		if labeled != nil {
			sentence = labeled[i]
		}
		if ofSources != nil {
			sources = ofSources[i]
		}
		gold, predicted := eval.Test{Task: task, SkipsOpen: true}.Items(sentence, said)
		all[i].gold = float64(len(gold))
		for _, item := range predicted {
			numbers := [itemSize]float64{one: 1, ownConfidence: leastSure(said, item), sourcesConfidence: leastSure(sources, item)}
			if slices.Contains(gold, item) {
				numbers[isCorrect] = 1
			}
			all[i].add(numbers)
		}
		for word, tag := range said.Tags {
			if task == corpus.NER && tag == labels.Outside && !dataset.IsOpen(sentence, word) {
				all[i].doubtOutside += float64(1 - said.Confidences[word])
			}
		}
	}
	return all
}

func leastSure(said corpus.Prediction, item eval.Item) float64 {
	return float64(slices.Min(said.Confidences[item.Start:item.End]))
}

func (t *tally) add(item [itemSize]float64) {
	for row := range itemSize {
		for column := range itemSize {
			t.products[row][column] += item[row] * item[column]
		}
	}
}

func sum(all []tally) (total tally) {
	for _, t := range all {
		total.gold, total.doubtOutside = total.gold+t.gold, total.doubtOutside+t.doubtOutside
		for row := range itemSize {
			for column := range itemSize {
				total.products[row][column] += t.products[row][column]
			}
		}
	}
	return total
}

func (t tally) predicted() float64 { return t.products[one][one] }

func (t tally) correct() float64 { return t.products[one][isCorrect] }

// score is the F1, which for tags and arcs is their accuracy. Half an item on each side keeps it from 0 and 1.
func (t tally) score() float64 { return (t.correct() + 0.5) / ((t.gold+t.predicted())/2 + 1) }

// binomialError is that of the score's log-odds, if each item were drawn alone.
func (t tally) binomialError() float64 {
	return math.Sqrt(1/(t.correct()+0.5) + 1/((t.gold+t.predicted())/2-t.correct()+0.5))
}

// scoreOn carries the score over to a text that may be easier or harder. Wrong items and doubted
// words outside entities are taken to hide as many gold items there as they do here.
func (t tally) scoreOn(text tally) float64 {
	if text.predicted() < fewestOnText {
		return t.score()
	}
	precision := (t.correct()+0.5)/(t.predicted()+1) + t.precisionGainedOn(text)
	precision = min(max(precision, 0.5/text.predicted()), 1-0.5/text.predicted())
	hidden := (t.gold - t.correct() + 0.5) / (t.predicted() - t.correct() + 0.5 + t.doubtOutside)
	missed := hidden * (1 - precision + text.doubtOutside/text.predicted()) // for each predicted item
	return 2 * precision / (1 + precision + missed)
}

// ridge keeps a slope near zero where the confidences hardly vary.
const ridge = 0.1

// precisionGainedOn fits a plane that tells from an item's two confidences whether it is correct, and follows it to the text's means.
func (t tally) precisionGainedOn(text tally) (gain float64) {
	inputs, targets := mat.NewDense(isCorrect, isCorrect, nil), mat.NewVecDense(isCorrect, t.products[isCorrect][:isCorrect])
	for row := range isCorrect {
		inputs.SetRow(row, t.products[row][:isCorrect])
		if row != one {
			inputs.Set(row, row, inputs.At(row, row)+ridge)
		}
	}
	var slopes mat.VecDense
	if slopes.SolveVec(inputs, targets) != nil { // nothing was predicted
		return 0
	}
	for _, confidence := range []int{ownConfidence, sourcesConfidence} {
		gain += slopes.AtVec(confidence) * (text.products[one][confidence]/text.predicted() - t.products[one][confidence]/t.predicted())
	}
	return gain
}
