package report

import (
	"cmp"
	"io"
	"net/url"
	"path"
	"slices"
)

// mostRuns is the most runs that a page lists.
const mostRuns = 2000

type experimentPage struct {
	Experiment
	Results                 []resultTable
	SizeCharts, CurveCharts []*chart
	Differences             []differences
	Listed                  []RunLink
	Failed, Unlisted        int
}

// Write writes the page.
func (e Experiment) Write(w io.Writer) error {
	page := experimentPage{Experiment: e}
	page.Title = cmp.Or(e.Title, "Experiment")
	for _, table := range e.Tables {
		page.Results = append(page.Results, table.layOut())
	}
	for _, plot := range e.Sizes {
		page.SizeCharts = append(page.SizeCharts, plot.charts()...)
	}
	for _, curves := range e.Curves {
		page.CurveCharts = append(page.CurveCharts, curves.charts()...)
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

// Address returns Path as a relative URL, which can name neither a scheme nor a host, or "" if there is no link.
func (r RunLink) Address() string {
	if r.Path == "" || path.IsAbs(r.Path) {
		return ""
	}
	return "./" + (&url.URL{Path: r.Path}).EscapedPath()
}
