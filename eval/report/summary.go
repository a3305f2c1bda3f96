package report

import (
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// summary is the result table, and the few figures that head the page.
type summary struct {
	Measure  string
	Measures []string // ending in Measure; empty if nothing was scored
	Weighted bool
	Rows     []summaryRow
	Tiles    []tile
}

type summaryRow struct {
	Name   string
	Source int // -1 for a view
	Weight *float64
	Scores []float64
}

type tile struct {
	Name  string
	Score float64
}

func measuresOf(task corpus.Task, scores eval.Scores) (names []string, values []float64) {
	switch task {
	case corpus.POS:
		return []string{"accuracy"}, []float64{scores.Accuracy}
	case corpus.Dep:
		return []string{"UAS", "LAS"}, []float64{scores.UAS, scores.LAS}
	default:
		return []string{"precision", "recall", "F1"}, []float64{scores.Precision, scores.Recall, scores.F1}
	}
}

func measureOf(task corpus.Task) string {
	names, _ := measuresOf(task, eval.Scores{})
	return names[len(names)-1]
}

func (r Run) summarize() summary {
	s := summary{Measure: measureOf(r.Task)}
	add := func(model Model, source int) {
		row := summaryRow{Name: model.Name, Source: source, Weight: model.Weight}
		if model.Scores != nil {
			s.Measures, row.Scores = measuresOf(r.Task, *model.Scores)
		}
		s.Rows, s.Weighted = append(s.Rows, row), s.Weighted || model.Weight != nil
	}
	var alone []float64
	for k, source := range r.Sources {
		if add(source, k); source.Scores != nil {
			alone = append(alone, source.Scores.Headline())
		}
	}
	for _, view := range slices.Backward(r.views()) {
		if view.Scores != nil {
			add(view, -1)
			s.Tiles = slices.Insert(s.Tiles, 0, tile{view.Name, view.Scores.Headline()})
		}
	}
	if len(alone) > 0 {
		s.Tiles = append(s.Tiles, tile{"best source alone", slices.Max(alone)})
	}
	return s
}
