package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// MeanOfTargets is the Target of the cells that average over several.
const MeanOfTargets = "mean"

// resultsVersion is that of results.json.
const resultsVersion = 1

const targetView, aggregatedView = "target", "aggregated"

// Results sum an experiment up. Its folder has them as results.json. Scores are in percent.
type Results struct {
	FormatVersion int         `json:"format_version"`
	Title         string      `json:"title"`
	Task          corpus.Task `json:"task"`
	// ScoredOn is "test" or "dev".
	ScoredOn string      `json:"scored_on"`
	Cells    []Cell      `json:"cells"`
	Choices  []Choice    `json:"choices,omitempty"`
	Runs     []RunResult `json:"runs"`
}

// Condition is a row of the tables: a method in one set-up, or a Source alone.
type Condition struct {
	Method  orchestrator.Method `json:"method,omitempty"`
	Variant string              `json:"variant,omitempty"`
	// Labeled and Unlabeled are numbers of sentences, or "all".
	Labeled   string `json:"labeled,omitempty"`
	Unlabeled string `json:"unlabeled,omitempty"`
	Source    string `json:"source,omitempty"`
}

func (c Condition) describe(labeled, unlabeled bool) string {
	if c.Source != "" {
		return "source " + c.Source
	}
	parts := []string{string(c.Method)}
	if c.Variant != "" {
		parts = append(parts, c.Variant)
	}
	if labeled {
		parts = append(parts, c.Labeled+" labelled")
	}
	if unlabeled {
		parts = append(parts, c.Unlabeled+" unlabelled")
	}
	return strings.Join(parts, ", ")
}

// Column is one score on one target.
type Column struct {
	Target string `json:"target"`
	// Measure is F1, accuracy, LAS or UAS.
	Measure string `json:"measure"`
	// View is "target" or "aggregated". A source, or a method that doesn't train, has only the first.
	View string `json:"view"`
}

// Cell sums up the runs of a condition.
type Cell struct {
	Condition
	Column
	// Scores has one for each finished run. In MeanOfTargets it has one for each sample and seed.
	Scores []float64 `json:"scores"`
	// Mean is nil without a score, and Deviation, the sample's standard deviation, with fewer than two.
	Mean      *float64 `json:"mean"`
	Deviation *float64 `json:"deviation"`
	Failed    int      `json:"failed"`
	Oracle    bool     `json:"oracle"`
	Mark      Mark     `json:"mark,omitempty"`
	// Against is the test of the highest mean against this cell, if there was one.
	Against *eval.Order `json:"against,omitempty"`
}

// RunResult is the outcome of one run.
type RunResult struct {
	Condition
	Name   string `json:"name"`
	Target string `json:"target"`
	Sample uint64 `json:"sample"`
	Seed   uint64 `json:"seed"`
	Tuning bool   `json:"tuning,omitempty"`
	// Folder and Report are relative to the experiment's folder, and empty if the run has none.
	Folder string `json:"folder,omitempty"`
	Report string `json:"report,omitempty"`
	Error  string `json:"error,omitempty"`
	// Scores are the target view's, or the only view's.
	Scores     *eval.Scores `json:"scores,omitempty"`
	Aggregated *eval.Scores `json:"aggregated,omitempty"`
	// Weights has each source's mean weight, by its language.
	Weights map[string]float64         `json:"weights,omitempty"`
	Dev     []orchestrator.EpochScores `json:"dev,omitempty"`
}

func (r *runner) summarize(found search, grid []*run) *Results {
	results := &Results{FormatVersion: resultsVersion, Title: r.title, Task: r.task, ScoredOn: r.scoreOn}
	for _, m := range r.methods {
		if choice, tuned := found.choices[m.name]; tuned {
			results.Choices = append(results.Choices, choice)
		}
	}
	for _, run := range unique(slices.Concat(grid, found.runs)) {
		results.Runs = append(results.Runs, r.out.resultOf(run))
	}
	for _, measure := range measuresOf(r.task) {
		for _, view := range []string{targetView, aggregatedView} {
			for _, runs := range group(grid, func(run *run) Condition { return run.Condition }) {
				results.Cells = append(results.Cells, r.out.row(runs, measure, view)...)
			}
		}
		results.Cells = append(results.Cells, r.sourceCells(grid, measure)...)
	}
	for _, measure := range columnMeasures {
		for _, runs := range group(grid, func(run *run) Condition { return run.Condition }) {
			results.Cells = append(results.Cells, r.out.row(runs, measure, targetView)...)
		}
	}
	mark(results.Cells)
	return results
}

func (l *ledger) resultOf(run *run) RunResult {
	outcome := l.records[run.key]
	result := RunResult{
		Condition: run.Condition, Name: run.String(), Target: run.target.name, Sample: run.sample, Seed: run.seed, Tuning: run.tuning,
		Error: outcome.Error, Scores: outcome.view(targetView), Aggregated: outcome.view(aggregatedView), Dev: outcome.Dev,
	}
	if host.Exists(l.path(outcome.Folder)) {
		result.Folder = outcome.Folder
	}
	if host.Exists(l.path(outcome.Folder, reportFile)) {
		result.Report = path.Join(outcome.Folder, reportFile)
	}
	weights := map[string]float64{}
	for k, source := range outcome.Sources {
		if source.Weight != nil && k < len(run.sources) {
			weights[run.sources[k].name] = *source.Weight
			result.Weights = weights
		}
	}
	return result
}
