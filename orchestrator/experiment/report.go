package experiment

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/eval/report"
)

const reportFile = "report.html"

// Report returns what report.html shows.
func (r *Results) Report() report.Experiment {
	page := report.Experiment{Title: r.Title, Facts: r.facts(), Tables: r.reportTables(), Weights: r.weights(), Curves: r.curves()}
	headline := measuresOf(r.Task)[0].name
	plotted := slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return c.Measure != headline || c.Source != "" })
	targets, byTarget := group(plotted, func(c Cell) string { return c.Target })
	for _, target := range targets {
		page.Sizes = append(page.Sizes, r.sizePlots(byTarget[target])...)
		page.Ablations = append(page.Ablations, r.ablations(byTarget[target])...)
	}
	for _, choice := range r.Choices {
		shown := report.Choice{For: string(choice.Method), Basis: r.basis(choice)}
		for _, name := range slices.Sorted(maps.Keys(choice.Settings)) {
			shown.Settings = append(shown.Settings, report.Fact{Name: name, Value: choice.Settings[name]})
		}
		page.Choices = append(page.Choices, shown)
	}
	for _, run := range r.Runs {
		link := report.RunLink{Name: run.Name, Path: run.Report, Outcome: run.Error, Failed: run.Error != ""}
		if run.Scores != nil {
			link.Outcome = fmt.Sprintf("%s %.2f", headline, run.Scores.Headline())
		}
		page.Runs = append(page.Runs, link)
	}
	return page
}

func (r *Results) facts() []report.Fact {
	facts := []report.Fact{{Name: "task", Value: string(r.Task)}, {Name: "scored on", Value: r.ScoredOn}}
	runs := slices.DeleteFunc(slices.Clone(r.Runs), func(run RunResult) bool { return run.Tuning })
	add := func(name string, of func(RunResult) string) {
		values, _ := group(runs, of)
		facts = append(facts, report.Fact{Name: name, Value: strings.Join(values, ", ")})
	}
	add("targets", func(run RunResult) string { return run.Target })
	add("labelled sentences", func(run RunResult) string { return run.Labeled })
	add("unlabelled sentences", func(run RunResult) string { return run.Unlabeled })
	add("samples", func(run RunResult) string { return fmt.Sprint(run.Sample) })
	add("seeds", func(run RunResult) string { return fmt.Sprint(run.Seed) })
	return facts
}

// reportRows lays cells out in the rows and columns that the two functions name.
func reportRows(cells []Cell, rowOf, columnOf func(Cell) string) (columns []string, rows []report.Row) {
	columns, _ = group(cells, columnOf)
	names, byName := group(cells, rowOf)
	for _, name := range names {
		row := report.Row{Name: name, Oracle: byName[name][0].Oracle}
		for _, c := range byName[name] {
			view := &row.Target
			if c.View == aggregatedView {
				view = &row.Aggregated
			}
			if *view == nil {
				*view = make([]report.Cell, len(columns))
			}
			(*view)[slices.Index(columns, columnOf(c))] = reportCell(c)
		}
		rows = append(rows, row)
	}
	return columns, rows
}

func reportCell(c Cell) report.Cell {
	shown := report.Cell{Runs: len(c.Scores), Failed: c.Failed, Mark: map[Mark]report.Mark{Significant: report.Significant, Highest: report.Best}[c.Mark]}
	if c.Mean != nil {
		shown.Mean = *c.Mean
	}
	if c.Deviation != nil {
		shown.Deviation = *c.Deviation
	}
	return shown
}

func (r *Results) reportTables() (tables []report.Table) {
	_, labeled, unlabeled := r.varying()
	measures, byMeasure := group(r.Cells, func(c Cell) string { return c.Measure })
	for _, measure := range measures {
		t := report.Table{Title: fmt.Sprintf("%s on the %s sets", measure, r.ScoredOn), Measure: measure, Note: marksNote + ". " + oneViewNote}
		t.Columns, t.Rows = reportRows(byMeasure[measure], func(c Cell) string { return c.describe(labeled, unlabeled) }, func(c Cell) string { return c.Target })
		tables = append(tables, t)
	}
	return tables
}

// sizePlots takes the cells of one target and measure.
func (r *Results) sizePlots(cells []Cell) (plots []report.SizePlot) {
	_, labeled, unlabeled := r.varying()
	add := func(axis string, rowOf, sizeOf func(Cell) string) {
		rising := slices.Clone(cells)
		slices.SortStableFunc(rising, func(a, b Cell) int { return compareSizes(sizeOf(a), sizeOf(b)) })
		plot := report.SizePlot{Title: cells[0].Target + ": " + axis, Measure: cells[0].Measure, Axis: axis}
		plot.Sizes, plot.Series = reportRows(rising, rowOf, sizeOf)
		plots = append(plots, plot)
	}
	if labeled {
		add("labelled sentences", func(c Cell) string { return c.describe(false, unlabeled) }, func(c Cell) string { return c.Labeled })
	}
	if unlabeled {
		add("unlabelled sentences", func(c Cell) string { return c.describe(labeled, false) }, func(c Cell) string { return c.Unlabeled })
	}
	return plots
}

// compareSizes orders numbers by padding them, and puts "all" last.
func compareSizes(a, b string) int {
	padded := func(size string) string {
		return fmt.Sprintf("%020s", strings.Replace(size, "all", strings.Repeat("9", 20), 1))
	}
	return strings.Compare(padded(a), padded(b))
}

// ablations takes the cells of one target and measure, and compares the variants of each method that trains.
func (r *Results) ablations(cells []Cell) (ablations []report.Ablation) {
	_, labeled, unlabeled := r.varying()
	setups, bySetup := group(cells, func(c Cell) Condition { return Condition{Method: c.Method, Labeled: c.Labeled, Unlabeled: c.Unlabeled} })
	for _, setup := range setups {
		ablation := report.Ablation{Title: cells[0].Target + ": " + setup.describe(labeled, unlabeled), Measure: cells[0].Measure}
		_, rows := reportRows(bySetup[setup], func(c Cell) string { return c.Variant }, func(Cell) string { return "" })
		for _, row := range rows {
			bar := report.Bar{Name: row.Name, Target: row.Target[0]}
			if row.Aggregated != nil {
				bar.Aggregated = row.Aggregated[0]
			}
			ablation.Bars = append(ablation.Bars, bar)
		}
		if len(rows) > 1 && setup.Method.Trains() {
			ablations = append(ablations, ablation)
		}
	}
	return ablations
}

// weights has the sources' weights for each target, as means over a condition's runs.
func (r *Results) weights() (tables []report.Weights) {
	_, labeled, unlabeled := r.varying()
	weighed := slices.DeleteFunc(slices.Clone(r.Runs), func(run RunResult) bool { return run.Tuning || run.Weights == nil || !run.Method.Trains() })
	targets, byTarget := group(weighed, func(run RunResult) string { return run.Target })
	for _, target := range targets {
		t := report.Weights{Title: target + ": each source's mean weight", Sources: slices.Sorted(maps.Keys(byTarget[target][0].Weights))}
		conditions, runs := group(byTarget[target], func(run RunResult) Condition { return run.Condition })
		for _, condition := range conditions {
			row := report.WeightRow{Name: condition.describe(labeled, unlabeled), Weights: make([]float64, len(t.Sources))}
			for _, run := range runs[condition] {
				for k, source := range t.Sources {
					row.Weights[k] += run.Weights[source] / float64(len(runs[condition]))
				}
			}
			t.Rows = append(t.Rows, row)
		}
		tables = append(tables, t)
	}
	return tables
}

// curves has the first run of each condition that was scored on a development set as it trained.
func (r *Results) curves() (plots []report.Curves) {
	_, labeled, unlabeled := r.varying()
	followed := slices.DeleteFunc(slices.Clone(r.Runs), func(run RunResult) bool { return len(run.Dev) == 0 })
	targets, byTarget := group(followed, func(run RunResult) string { return run.Target })
	for _, target := range targets {
		plot := report.Curves{Title: target, Measure: measuresOf(r.Task)[0].name}
		conditions, runs := group(byTarget[target], func(run RunResult) Condition { return run.Condition })
		for _, condition := range conditions {
			curve := report.Curve{Name: condition.describe(labeled, unlabeled)}
			for _, epoch := range runs[condition][0].Dev {
				curve.Target = append(curve.Target, report.Point{Step: epoch.Step, Value: epoch.Target.Headline()})
				if epoch.Aggregated != nil {
					curve.Aggregated = append(curve.Aggregated, report.Point{Step: epoch.Step, Value: epoch.Aggregated.Headline()})
				}
			}
			plot.Series = append(plot.Series, curve)
		}
		plots = append(plots, plot)
	}
	return plots
}
