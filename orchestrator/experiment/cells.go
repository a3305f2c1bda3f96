package experiment

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// measuresOf starts with the one that models are compared by.
func measuresOf(task corpus.Task) []string {
	if mainTask(task) == corpus.Dep {
		return []string{"LAS", "UAS"}
	}
	return []string{eval.Measure(task)}
}

func figure(scores *eval.Scores, measure string) float64 {
	if measure == "UAS" {
		return scores.UAS
	}
	return scores.Headline()
}

// columnMeasures are the target view's further columns, in a plan for UD.
var columnMeasures = []string{"UPOS", "UFeats", "Lemmas"}

// figure is nil if the run lacks that view or that column.
func (r record) figure(view, measure string) *float64 {
	column := slices.Index(columnMeasures, measure)
	switch {
	case column >= 0 && view == targetView && r.Columns != nil:
		return []*float64{r.Columns.UPOS, r.Columns.Features, r.Columns.Lemmas}[column]
	case column < 0 && r.view(view) != nil:
		return new(figure(r.view(view), measure))
	}
	return nil
}

// row returns a condition's cells, or none if it lacks the view or the column.
func (r records) row(runs []*run, measure, view string) (cells []Cell) {
	isOptional := view != targetView || slices.Contains(columnMeasures, measure)
	if isOptional && !slices.ContainsFunc(runs, func(run *run) bool { return r[run.key].figure(view, measure) != nil }) {
		return nil
	}
	for _, own := range group(runs, func(run *run) string { return run.target.name }) {
		cells = append(cells, r.cell(own, Column{own[0].target.name, measure, view}))
	}
	if len(cells) > 1 {
		cells = append(cells, r.cell(runs, Column{MeanOfTargets, measure, view}))
	}
	return cells
}

// cell has a score for each sample and seed: the mean of its runs, which are one for each target.
// Samples and seeds that came to the same runs count once.
func (r records) cell(runs []*run, column Column) Cell {
	cell := Cell{Condition: runs[0].Condition, Column: column, Scores: []float64{}, Oracle: runs[0].Method.IsOracle()}
	repeats := group(runs, func(run *run) [2]uint64 { return [2]uint64{run.sample, run.seed} })
	keys := func(repeat []*run) string {
		return recipe.HashOf(keysOf(repeat, func(run *run) string { return run.key }))
	}
	for _, repeat := range firstOfEach(repeats, keys) {
		var scores []float64
		for _, run := range repeat {
			if found := r[run.key].figure(column.View, column.Measure); found != nil {
				scores = append(scores, *found)
			}
		}
		if len(scores) < len(repeat) {
			cell.Failed++
		} else {
			cell.Scores = append(cell.Scores, stat.Mean(scores, nil))
		}
	}
	if len(cell.Scores) == 0 {
		return cell
	}
	// Without training, a sample gives only its set of labels, so equal scores are copies of one result.
	if !cell.Method.Trains() && slices.Min(cell.Scores) == slices.Max(cell.Scores) {
		cell.Scores = cell.Scores[:1]
	}
	cell.Mean = new(stat.Mean(cell.Scores, nil))
	if len(cell.Scores) > 1 {
		cell.Deviation = new(stat.StdDev(cell.Scores, nil))
	}
	return cell
}

// sourceCells has each source's score alone. A run scores it in the labels of its own sample, so the
// run that counts has the most labelled sentences, and then the lowest sample and the fewest settings.
func (r *runner) sourceCells(grid []*run, measure string) (cells []Cell) {
	ranked := slices.SortedFunc(slices.Values(grid), func(a, b *run) int {
		return cmp.Or(len(b.labeled.sentences)-len(a.labeled.sentences), cmp.Compare(a.sample, b.sample), len(a.changes)-len(b.changes), cmp.Compare(a.key, b.key))
	})
	for _, l := range r.sources {
		for _, target := range r.targets {
			for _, run := range ranked {
				k, scored := slices.Index(run.sources, r.models[l]), r.out.records[run.key].Sources
				if run.target == target && k >= 0 && k < len(scored) && scored[k].Scores != nil {
					score := figure(scored[k].Scores, measure)
					cells = append(cells, Cell{Condition: Condition{Source: l.name}, Column: Column{target.name, measure, targetView}, Scores: []float64{score}, Mean: &score})
					break
				}
			}
		}
	}
	return cells
}
