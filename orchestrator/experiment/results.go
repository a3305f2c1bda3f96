package experiment

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator"
)

// MeanOfTargets is the Target of the cells that average over several.
const MeanOfTargets = "mean"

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

type measure struct {
	name string
	of   func(eval.Scores) float64
}

// measuresOf starts with the one that models are compared by.
func measuresOf(task corpus.Task) []measure {
	switch task {
	case corpus.Dep:
		return []measure{{"LAS", eval.Scores.Headline}, {"UAS", func(s eval.Scores) float64 { return s.UAS }}}
	case corpus.POS:
		return []measure{{"accuracy", eval.Scores.Headline}}
	default:
		return []measure{{"F1", eval.Scores.Headline}}
	}
}

func (r *runner) summarize(found search, grid []*run) *Results {
	results := &Results{FormatVersion: formatVersion, Title: r.title, Task: r.task, ScoredOn: r.scoreOn}
	for _, m := range r.methods {
		if choice, tuned := found.choices[m.name]; tuned {
			results.Choices = append(results.Choices, choice)
		}
	}
	for _, run := range unique(slices.Concat(grid, found.runs)) {
		results.Runs = append(results.Runs, r.resultOf(run))
	}
	conditions, byCondition := group(grid, func(run *run) Condition { return run.Condition })
	for _, measure := range measuresOf(r.task) {
		for _, view := range []string{targetView, aggregatedView} {
			for _, condition := range conditions {
				results.Cells = append(results.Cells, r.row(byCondition[condition], measure, view)...)
			}
		}
		results.Cells = append(results.Cells, r.sourceCells(grid, measure)...)
	}
	mark(results.Cells)
	return results
}

func (r *runner) resultOf(run *run) RunResult {
	outcome := r.known[run.key]
	result := RunResult{
		Condition: run.Condition, Name: run.String(), Target: run.target.name, Sample: run.sample, Seed: run.seed, Tuning: run.tuning,
		Error: outcome.Error, Scores: outcome.view(targetView), Aggregated: outcome.view(aggregatedView), Dev: outcome.Dev,
	}
	if exists(r.out.path(outcome.Folder)) {
		result.Folder = outcome.Folder
	}
	if report := path.Join(outcome.Folder, reportFile); exists(r.out.path(report)) {
		result.Report = report
	}
	for k, source := range outcome.Sources {
		if source.Weight != nil && k < len(run.sources) {
			if result.Weights == nil {
				result.Weights = map[string]float64{}
			}
			result.Weights[run.sources[k].name] = *source.Weight
		}
	}
	return result
}

// row returns a condition's cells, or none if it lacks the view.
func (r *runner) row(runs []*run, measure measure, view string) (cells []Cell) {
	if view != targetView && !slices.ContainsFunc(runs, func(run *run) bool { return r.known[run.key].view(view) != nil }) {
		return nil
	}
	targets, byTarget := group(runs, func(run *run) string { return run.target.name })
	for _, target := range targets {
		cells = append(cells, r.cell(byTarget[target], Column{target, measure.name, view}, measure))
	}
	if len(targets) > 1 {
		cells = append(cells, r.cell(runs, Column{MeanOfTargets, measure.name, view}, measure))
	}
	return cells
}

// cell has a score for each sample and seed: the mean of its runs, which are one for each target.
// Seeds that came to the same runs, as those of a method that doesn't train do, count once.
func (r *runner) cell(runs []*run, column Column, measure measure) Cell {
	cell := Cell{Condition: runs[0].Condition, Column: column, Scores: []float64{}, Oracle: runs[0].Method.IsOracle()}
	repeats, byRepeat := group(runs, func(run *run) [2]uint64 { return [2]uint64{run.sample, run.seed} })
	seen := map[string]bool{}
	for _, repeat := range repeats {
		keys, scores := "", []float64(nil)
		for _, run := range byRepeat[repeat] {
			keys += run.key
			if found := r.known[run.key].view(column.View); found != nil {
				scores = append(scores, measure.of(*found))
			}
		}
		switch {
		case seen[keys]:
		case len(scores) < len(byRepeat[repeat]):
			cell.Failed++
		default:
			cell.Scores = append(cell.Scores, stat.Mean(scores, nil))
		}
		seen[keys] = true
	}
	if len(cell.Scores) > 0 {
		cell.Mean = new(stat.Mean(cell.Scores, nil))
	}
	if len(cell.Scores) > 1 {
		cell.Deviation = new(stat.StdDev(cell.Scores, nil))
	}
	return cell
}

// sourceCells has each source's score alone, from the first run that gave one on the target.
func (r *runner) sourceCells(grid []*run, measure measure) (cells []Cell) {
	for _, l := range r.sources {
		for _, target := range r.targets {
			for _, run := range grid {
				k, scored := slices.Index(run.sources, r.models[l]), r.known[run.key].Sources
				if run.target == target && k >= 0 && k < len(scored) && scored[k].Scores != nil {
					score := measure.of(*scored[k].Scores)
					cells = append(cells, Cell{Condition: Condition{Source: l.name}, Column: Column{target.name, measure.name, targetView}, Scores: []float64{score}, Mean: &score})
					break
				}
			}
		}
	}
	return cells
}

// group returns the keys in the order of their first use, and each one's items.
func group[T any, K comparable](items []T, keyOf func(T) K) (keys []K, groups map[K][]T) {
	groups = map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		if len(groups[key]) == 0 {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], item)
	}
	return keys, groups
}

func describeSettings(named map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(named)) {
		parts = append(parts, fmt.Sprintf("%s %s", name, named[name]))
	}
	return strings.Join(parts, ", ")
}
