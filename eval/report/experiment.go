package report

import (
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
)

// mostRuns is the most runs that a page lists.
const mostRuns = 2000

// Experiment is what the report of an experiment shows. Every part is optional, and all text is plain.
type Experiment struct {
	// Measure names the score that the plots show, such as "F1".
	Title, Measure string
	Facts          []Fact
	Tables         []Table
	// Notes explain the tables.
	Notes     []string
	Sizes     []SizePlot
	Ablations []Ablation
	Curves    []Curves
	Weights   []Weights
	Runs      []RunLink
}

// Fact is a named value, such as a setting.
type Fact struct{ Name, Value string }

// Table has columns of names, and then columns of cells.
type Table struct {
	Title          string
	Names, Columns []string
	Rows           []Row
}

// Row is one of a table. An Oracle reads the test labels.
type Row struct {
	Names  []string
	Oracle bool
	Cells  []Cell
}

// Cell sums up the runs of one setting, in percent. The zero value is a setting that was not run.
type Cell struct {
	Mean, Deviation float64
	// Runs counts the runs behind Mean, and Failed those that gave no score.
	Runs, Failed int
	// Mark is "significant", "highest", "beaten" or empty.
	Mark string
}

// String returns the cell in words, such as "80.34 ± 0.21 over 5 runs".
func (c Cell) String() string {
	if c.Runs == 1 {
		return fmt.Sprintf("%.2f in a single run", c.Mean)
	}
	return fmt.Sprintf("%.2f ± %.2f over %d runs", c.Mean, c.Deviation, c.Runs)
}

// RunLink points to one run's own report.
type RunLink struct {
	Name string
	// Path is relative to the experiment's report, with slashes and not escaped.
	Path string
	// Outcome is the run's score in words, or with Failed its error.
	Outcome string
	Failed  bool
}

// Address returns Path as a relative URL, which can name neither a scheme nor a host, or "" if there is no link.
func (r RunLink) Address() string {
	if r.Path == "" || path.IsAbs(r.Path) {
		return ""
	}
	return "./" + (&url.URL{Path: r.Path}).EscapedPath()
}

type experimentPage struct {
	Experiment
	SizeCharts, CurveCharts []*chart
	Differences             []differences
	Listed                  []RunLink
	Failed, Unlisted        int
}

// Write writes the page.
func (e Experiment) Write(w io.Writer) error {
	page := experimentPage{Experiment: e}
	for _, plot := range e.Sizes {
		page.SizeCharts = append(page.SizeCharts, plot.charts(e.Measure)...)
	}
	for _, curves := range e.Curves {
		page.CurveCharts = append(page.CurveCharts, curves.charts(e.Measure)...)
	}
	for _, ablation := range e.Ablations {
		page.Differences = append(page.Differences, ablation.differences())
	}
	// Failures come first, so that they are not among the runs left out.
	failed := slices.DeleteFunc(slices.Clone(e.Runs), func(run RunLink) bool { return !run.Failed })
	runs := append(failed, slices.DeleteFunc(slices.Clone(e.Runs), func(run RunLink) bool { return run.Failed })...)
	page.Listed, page.Failed, page.Unlisted = runs[:min(mostRuns, len(runs))], len(failed), max(len(runs)-mostRuns, 0)
	return writePage(w, "experiment.html", page)
}
