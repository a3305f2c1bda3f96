package report

import (
	"slices"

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

func (r Run) summarize() summary {
	s := summary{Measure: eval.Measure(r.Task)}
	add := func(model Model, source int) {
		row := summaryRow{Name: model.Name, Source: source, Weight: model.Weight}
		if model.Scores != nil {
			s.Measures, row.Scores = model.Scores.Figures()
		}
		s.Rows, s.Weighted = append(s.Rows, row), s.Weighted || model.Weight != nil
	}
	var alone []float64
	for k, source := range r.Sources {
		add(source, k)
		if source.Scores != nil {
			alone = append(alone, source.Scores.Headline())
		}
	}
	for _, view := range slices.Backward(r.views()) {
		if view.Scores != nil {
			add(view, -1)
			s.Tiles = slices.Insert(s.Tiles, 0, tile{view.Name, view.Scores.Headline()})
		}
	}
	if r.Expected != nil {
		s.Tiles = append(s.Tiles, tile{"your model, expected", r.Expected.Score})
	}
	if len(alone) > 0 {
		s.Tiles = append(s.Tiles, tile{"best source alone", slices.Max(alone)})
	}
	return s
}
