package report

import (
	"fmt"
	"slices"
)

// charts starts another chart when the colours run out.
func (p SizePlot) charts() (charts []*chart) {
	values := func(cells []Cell) (values []value) {
		for i, cell := range cells[:min(len(cells), len(p.Sizes))] {
			if cell.drawable() {
				values = append(values, value{float64(i), cell.Mean, cell.spread(), cell.String()})
			}
		}
		return values
	}
	for group := range slices.Chunk(p.Series, colours) {
		var all []series
		for i, row := range group {
			all = append(all, bothViews(row.Name, colour(i), values(row.Target), values(row.Aggregated))...)
		}
		charts = append(charts, chart{Title: p.Title, XName: p.Axis, YName: p.Measure}.draw(namedAxis(p.Sizes), all, false))
	}
	return drawn(charts...)
}

// differences draws an ablation from the full model's score, since bars from zero would all look alike.
type differences struct {
	Title, Measure string
	Zero           float64
	Rows           []differenceRow
}

type differenceRow struct {
	Name string
	Bars []difference
}

// difference is one view's bar. Its places are fractions of the width.
type difference struct {
	View                    string
	Cell                    Cell
	Text                    string // empty where there is nothing to compare
	Start, Width, Low, High float64
}

func (a Ablation) differences() differences {
	d, x := differences{Title: a.Title, Measure: a.Measure}, axis{low: -0.1, high: 0.1}
	for _, bar := range a.Bars {
		for _, view := range bar.against(a.Bars[0]) {
			if change, known := view.change(); known {
				x.low, x.high = min(x.low, change-view.cell.spread()), max(x.high, change+view.cell.spread())
			}
		}
	}
	d.Zero = x.at(0)
	for i, bar := range a.Bars {
		row := differenceRow{Name: bar.Name}
		for _, view := range bar.against(a.Bars[0]) {
			drawn := difference{View: view.name, Cell: view.cell}
			if change, known := view.change(); known {
				drawn.Start, drawn.Width = x.at(min(change, 0)), x.at(max(change, 0))-x.at(min(change, 0))
				drawn.Low, drawn.High = x.at(change-view.cell.spread()), x.at(change+view.cell.spread())
				if i > 0 {
					drawn.Text = fmt.Sprintf("%+.2f", change)
				}
			}
			if view.cell.Runs+view.cell.Failed > 0 {
				row.Bars = append(row.Bars, drawn)
			}
		}
		d.Rows = append(d.Rows, row)
	}
	return d
}

// comparison is a view of a variant, beside the same view of the full model.
type comparison struct {
	name       string
	cell, full Cell
}

func (b Bar) against(full Bar) []comparison {
	return []comparison{{"target", b.Target, full.Target}, {"aggregated", b.Aggregated, full.Aggregated}}
}

func (c comparison) change() (change float64, known bool) {
	return c.cell.Mean - c.full.Mean, c.cell.drawable() && c.full.drawable()
}
