package report

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// mostLabels is the most rows in a table by label. The 37 universal relations fit.
const mostLabels = 40

// labelTable has the shown view's scores for each label, beside the F1 of the other models.
type labelTable struct {
	Others  []labelColumn
	Rows    []labelRow
	Omitted int
}

type labelColumn struct {
	Name   string
	Source int // -1 for a view
}

type labelRow struct {
	Label string
	eval.TypeScores
	Others []heat
}

// heat is a number in a cell that is shaded by Share.
type heat struct{ Value, Share float64 }

func (r Run) scoresByLabel() *labelTable {
	shown, counts := r.scoreLabels(r.shown()), map[string]int{}
	for label, scores := range shown {
		counts[label] = scores.Gold
	}
	labels, omitted := commonest(counts, mostLabels)
	table := &labelTable{Omitted: omitted}
	for _, label := range labels {
		table.Rows = append(table.Rows, labelRow{Label: label, TypeScores: shown[label]})
	}
	compare := func(model Model, source int) {
		if model.Predictions == nil {
			return
		}
		scores := r.scoreLabels(model.Predictions)
		table.Others = append(table.Others, labelColumn{model.Name, source})
		for i, label := range labels {
			table.Rows[i].Others = append(table.Rows[i].Others, heat{scores[label].F1, scores[label].F1 / 100})
		}
	}
	for _, view := range r.views()[1:] {
		compare(view, -1)
	}
	for k, source := range r.Sources {
		compare(source, k)
	}
	return table
}

// Share is the shade of the row's own F1.
func (row labelRow) Share() float64 { return row.F1 / 100 }

// scoreLabels counts entities for NER, and otherwise words.
func (r Run) scoreLabels(predictions []corpus.Prediction) map[string]eval.TypeScores {
	if r.Task == corpus.NER {
		var gold, predicted [][]string
		for i, sentence := range r.HeldOut {
			gold, predicted = append(gold, sentence.Tags), append(predicted, predictions[i].Tags)
		}
		return eval.Score(r.Task, gold, predicted).Types
	}
	gold, predicted, correct := map[string]int{}, map[string]int{}, map[string]int{}
	for i, sentence := range r.HeldOut {
		for word, tag := range sentence.Tags {
			gold[r.class(tag)]++
			predicted[r.class(predictions[i].Tags[word])]++
			if r.isRight(sentence, predictions[i], word) {
				correct[r.class(tag)]++
			}
		}
	}
	scores := map[string]eval.TypeScores{}
	for _, label := range slices.AppendSeq(slices.Collect(maps.Keys(gold)), maps.Keys(predicted)) {
		wanted, found, right := gold[label], predicted[label], correct[label]
		scores[label] = eval.TypeScores{
			Precision: 100 * ratio(right, found), Recall: 100 * ratio(right, wanted), F1: 100 * ratio(2*right, wanted+found),
			Gold: wanted, Predicted: found, Correct: right,
		}
	}
	return scores
}

// commonest returns at most limit labels, by count and then by name, and the number left out.
func commonest(counts map[string]int, limit int) (labels []string, omitted int) {
	labels = slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(labels, func(a, b string) int { return counts[b] - counts[a] })
	return labels[:min(limit, len(labels))], max(len(labels)-limit, 0)
}
