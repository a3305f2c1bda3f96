package report

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/eval"
)

// mostPoints is the most points on a learning curve.
const mostPoints = 120

// Curves plot development scores against training steps.
type Curves struct {
	Title  string
	Series []Curve
}

// Curve holds the scores of one run's views, in the order of the steps.
type Curve struct {
	Name               string
	Target, Aggregated []Point
}

// Point is a value after a training step.
type Point struct {
	Step  int
	Value float64
}

// Add appends the scores of the views that have any.
func (c *Curve) Add(step int, target, aggregated *eval.Scores) {
	if target != nil {
		c.Target = append(c.Target, Point{step, target.Headline()})
	}
	if aggregated != nil {
		c.Aggregated = append(c.Aggregated, Point{step, aggregated.Headline()})
	}
}

func (r Run) learningCurves() []*chart {
	x := stepAxis(r.Loss.Labeled, r.Loss.Unlabeled, r.Loss.Refining, r.Dev.Target, r.Dev.Aggregated)
	loss := func(title string, all ...trace) *chart {
		return chart{Title: title, XName: "step", YName: "loss per word"}.draw(x, all, true)
	}
	dev := chart{Title: "Development set", XName: "step", YName: eval.Measure(r.Task)}
	if r.KeptStep > 0 {
		dev.Rule = &tick{x.at(float64(r.KeptStep)), "kept: step " + count(r.KeptStep)}
	}
	return drawn(
		loss("Labelled steps",
			trace{Name: "batches with labels", Colour: "accent", values: averaged(r.Loss.Labeled)},
			trace{Name: "refining, on gold labels alone", Colour: "plain", values: averaged(r.Loss.Refining)}),
		loss("Unlabelled steps", trace{Name: "batches without labels", Colour: "accent", values: averaged(r.Loss.Unlabeled)}),
		dev.draw(x, bothViews("", "accent", scored(r.Dev.Target), scored(r.Dev.Aggregated)), false),
	)
}

// charts starts another chart when the colours run out.
func (c Curves) charts(measure string) (charts []*chart) {
	for group := range slices.Chunk(c.Series, colours) {
		var all []trace
		var points [][]Point
		for i, curve := range group {
			all = append(all, bothViews(curve.Name, colour(i), scored(curve.Target), scored(curve.Aggregated))...)
			points = append(points, curve.Target, curve.Aggregated)
		}
		charts = append(charts, chart{Title: c.Title, XName: "step", YName: measure}.draw(stepAxis(points...), all, false))
	}
	return drawn(charts...)
}

func drawn(charts ...*chart) []*chart {
	return slices.DeleteFunc(charts, func(c *chart) bool { return c == nil })
}

// bothViews draws the target view solid and the aggregated view dashed.
func bothViews(name, colour string, target, aggregated []value) []trace {
	if name != "" {
		name = clip(name, longestName) + ", "
	}
	return []trace{{name + targetView, colour, false, target}, {name + aggregatedView, colour, true, aggregated}}
}

func stepAxis(curves ...[]Point) axis {
	last := 0
	for _, curve := range curves {
		for _, point := range curve {
			last = max(last, point.Step)
		}
	}
	return roundAxis(0, float64(last), 1, false)
}

// averaged gives the means of runs of steps, since one batch's loss says little.
func averaged(points []Point) (values []value) {
	points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return !drawable(p.Value) })
	for run := range slices.Chunk(points, max((len(points)+mostPoints-1)/mostPoints, 1)) {
		var sum value
		for _, point := range run {
			sum.x, sum.y = sum.x+float64(point.Step), sum.y+point.Value
		}
		values = append(values, value{x: sum.x / float64(len(run)), y: sum.y / float64(len(run))})
	}
	return values
}

// scored leaves points out where there are too many: a mean would be a score that no model had.
func scored(points []Point) (values []value) {
	for _, point := range spread(points, mostPoints) {
		values = append(values, value{x: float64(point.Step), y: point.Value, tooltip: fmt.Sprintf("%.2f at step %s", point.Value, count(point.Step))})
	}
	return values
}
