package report

import (
	"math"
	"slices"
)

// Series has the cells of both views, which share a colour.
type Series struct {
	Name               string
	Target, Aggregated []Cell
}

// SizePlot shows how the score grows with the data.
type SizePlot struct {
	// Axis says what is counted, such as "labelled sentences".
	Title, Axis string
	// Sizes are spaced evenly, in this order. They are names, so that one can be "all".
	Sizes []string
	// Series have a cell for each size.
	Series []Series
}

// charts starts another chart when the colours run out.
func (p SizePlot) charts(measure string) (charts []*chart) {
	values := func(cells []Cell) (values []value) {
		for i, cell := range cells {
			if cell.Runs > 0 {
				values = append(values, value{float64(i), cell.Mean, cell.Deviation, cell.String()})
			}
		}
		return values
	}
	for group := range slices.Chunk(p.Series, colours) {
		var all []trace
		for i, series := range group {
			all = append(all, bothViews(series.Name, colour(i), values(series.Target), values(series.Aggregated))...)
		}
		charts = append(charts, chart{Title: p.Title, XName: p.Axis, YName: measure}.draw(namedAxis(p.Sizes), all, false))
	}
	return drawn(charts...)
}

// Ablation compares variants with the first, the full model. Each has one cell for each view.
type Ablation struct {
	Title    string
	Variants []Series
}

// differences draws an ablation from the full model's score, since bars from zero would all look alike.
type differences struct {
	Title string
	Zero  float64
	Bars  []difference
}

// difference is the bar of one view of a variant. Its places are fractions of the width.
type difference struct {
	Name, View              string
	Cell                    Cell
	Change                  *float64 // nil where there is nothing to compare
	Start, Width, Low, High float64
}

func (a Ablation) differences() differences {
	d, x := differences{Title: a.Title}, axis{low: -0.1, high: 0.1}
	add := func(bar difference, full Cell) {
		if bar.Cell.Runs > 0 && full.Runs > 0 {
			bar.Change = new(bar.Cell.Mean - full.Mean)
			x.low, x.high = min(x.low, *bar.Change-bar.Cell.Deviation), max(x.high, *bar.Change+bar.Cell.Deviation)
		}
		if bar.Cell.Runs+bar.Cell.Failed > 0 {
			d.Bars = append(d.Bars, bar)
		}
	}
	for _, variant := range a.Variants {
		add(difference{Name: variant.Name, View: "target", Cell: variant.Target[0]}, a.Variants[0].Target[0])
		add(difference{View: "aggregated", Cell: variant.Aggregated[0]}, a.Variants[0].Aggregated[0])
	}
	d.Zero = x.at(0)
	for i := range d.Bars {
		if bar := &d.Bars[i]; bar.Change != nil {
			end := x.at(*bar.Change)
			bar.Start, bar.Width = min(end, d.Zero), math.Abs(end-d.Zero)
			bar.Low, bar.High = x.at(*bar.Change-bar.Cell.Deviation), x.at(*bar.Change+bar.Cell.Deviation)
		}
	}
	return d
}
