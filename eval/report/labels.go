package report

import (
	"maps"
	"slices"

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
	Others []float64
}

func (r Run) scoresByLabel() *labelTable {
	shown, counts := r.test().ByLabel(r.shown()), map[string]int{}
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
		scores := r.test().ByLabel(model.Predictions)
		table.Others = append(table.Others, labelColumn{model.Name, source})
		for i, label := range labels {
			table.Rows[i].Others = append(table.Rows[i].Others, scores[label].F1)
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

// commonest returns at most limit labels, by count and then by name, and the number left out.
func commonest(counts map[string]int, limit int) (labels []string, omitted int) {
	labels = slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(labels, func(a, b string) int { return counts[b] - counts[a] })
	return labels[:min(limit, len(labels))], max(len(labels)-limit, 0)
}
