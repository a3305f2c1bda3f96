package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
)

// Report returns what report.html shows.
func (r *Results) Report() report.Experiment {
	page := report.Experiment{Title: r.Title, Measure: eval.Measure(mainTask(r.Task)), Facts: r.facts(), Tables: r.tables(), Notes: r.notes(terminal)}
	labeled, unlabeled := r.varying()
	name := func(c Condition) string { return c.describe(labeled, unlabeled) }
	for _, cells := range group(where(r.Cells, func(c Cell) bool { return c.Measure == page.Measure && c.Source == "" }), targetOf) {
		if labeled {
			plot := sizePlot("labelled sentences", cells, func(c Cell) string { return c.describe(false, unlabeled) }, func(c Cell) string { return c.Labeled })
			page.Sizes = append(page.Sizes, plot)
		}
		if unlabeled {
			plot := sizePlot("unlabelled sentences", cells, func(c Cell) string { return c.describe(labeled, false) }, func(c Cell) string { return c.Unlabeled })
			page.Sizes = append(page.Sizes, plot)
		}
		page.Ablations = append(page.Ablations, ablations(cells, name)...)
	}
	targetOfRun := func(run RunResult) string { return run.Target }
	for _, runs := range group(where(r.Runs, func(run RunResult) bool { return !run.Tuning && run.Weights != nil && run.Method.Trains() }), targetOfRun) {
		page.Weights = append(page.Weights, meanWeights(runs, name))
	}
	for _, runs := range group(where(r.Runs, func(run RunResult) bool { return len(run.Dev) > 0 }), targetOfRun) {
		page.Curves = append(page.Curves, curves(runs, name))
	}
	for _, run := range r.Runs {
		link := report.RunLink{Name: run.Name, Path: run.Report, Outcome: run.Error, Failed: run.Error != ""}
		if run.Scores != nil {
			link.Outcome = fmt.Sprintf("%s %.2f", page.Measure, run.Scores.Headline())
		}
		page.Runs = append(page.Runs, link)
	}
	return page
}

func (r *Results) facts() []report.Fact {
	runs := where(r.Runs, func(run RunResult) bool { return !run.Tuning })
	list := func(of func(RunResult) string) string { return strings.Join(keysOf(runs, of), ", ") }
	return []report.Fact{
		{Name: "task", Value: string(r.Task)},
		{Name: "scored on", Value: r.ScoredOn},
		{Name: "targets", Value: list(func(run RunResult) string { return run.Target })},
		{Name: "labelled sentences", Value: list(func(run RunResult) string { return run.Labeled })},
		{Name: "unlabelled sentences", Value: list(func(run RunResult) string { return run.Unlabeled })},
		{Name: "samples", Value: list(func(run RunResult) string { return fmt.Sprint(run.Sample) })},
		{Name: "seeds", Value: list(func(run RunResult) string { return fmt.Sprint(run.Seed) })},
	}
}

// seriesOf lays cells out under the names and in the columns that the two functions give.
func seriesOf(cells []Cell, columns []string, nameOf, columnOf func(Cell) string) (all []report.Series) {
	for _, own := range group(cells, nameOf) {
		view := func(view string) []report.Cell {
			return layOut(where(own, func(c Cell) bool { return c.View == view }), columns, columnOf)
		}
		all = append(all, report.Series{Name: nameOf(own[0]), Target: view(targetView), Aggregated: view(aggregatedView)})
	}
	return all
}

// sizePlot takes the cells of one target and measure.
func sizePlot(axis string, cells []Cell, nameOf, sizeOf func(Cell) string) report.SizePlot {
	sizes := keysOf(cells, sizeOf)
	digits := func(size string) int { return len(strings.Replace(size, "all", strings.Repeat("9", 20), 1)) }
	slices.SortFunc(sizes, func(a, b string) int { return cmp.Or(digits(a)-digits(b), strings.Compare(a, b)) })
	return report.SizePlot{Title: cells[0].Target + ": " + axis, Axis: axis, Sizes: sizes, Series: seriesOf(cells, sizes, nameOf, sizeOf)}
}

// ablations takes the cells of one target and measure, and compares the variants of each method that trains.
func ablations(cells []Cell, name func(Condition) string) (found []report.Ablation) {
	setupOf := func(c Cell) Condition { return Condition{Method: c.Method, Labeled: c.Labeled, Unlabeled: c.Unlabeled} }
	for _, own := range group(cells, setupOf) {
		variants := seriesOf(own, []string{own[0].Target}, func(c Cell) string { return c.Variant }, targetOf)
		if len(variants) > 1 && own[0].Method.Trains() {
			found = append(found, report.Ablation{Title: own[0].Target + ": " + name(setupOf(own[0])), Variants: variants})
		}
	}
	return found
}

func conditionOf(run RunResult) Condition { return run.Condition }

// meanWeights takes the runs of one target, and averages over those of each condition.
func meanWeights(runs []RunResult, name func(Condition) string) report.Weights {
	t := report.Weights{Title: runs[0].Target + ": each source's mean weight", Sources: slices.Sorted(maps.Keys(runs[0].Weights))}
	for _, own := range group(runs, conditionOf) {
		row := report.WeightRow{Name: name(own[0].Condition), Weights: make([]float64, len(t.Sources))}
		for _, run := range own {
			for k, source := range t.Sources {
				row.Weights[k] += run.Weights[source] / float64(len(own))
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// curves takes the runs of one target, and draws the first of each condition.
func curves(runs []RunResult, name func(Condition) string) report.Curves {
	plot := report.Curves{Title: runs[0].Target}
	for _, run := range firstOfEach(runs, conditionOf) {
		curve := report.Curve{Name: name(run.Condition)}
		for _, epoch := range run.Dev {
			curve.Add(epoch.Step, epoch.Target, epoch.Aggregated)
		}
		plot.Series = append(plot.Series, curve)
	}
	return plot
}
