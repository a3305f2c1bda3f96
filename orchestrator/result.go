package orchestrator

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/training"
)

// Result is what a training job measured. The model folder has it as metrics.json.
type Result struct {
	FormatVersion int         `json:"format_version"`
	Task          corpus.Task `json:"task"`
	Method        Method      `json:"method"`
	// Start is nil for a run whose settings asked for the bare encoder.
	Start *method.Choice `json:"start,omitempty"`
	training.History

	// ScoredOn is "test", or without a test set "dev". Without either, the scores below are nil.
	ScoredOn string         `json:"scored_on,omitempty"`
	Sources  []SourceResult `json:"sources,omitempty"`
	training.Scores

	// Estimate is what the checks expected. It is nil for a job that had already finished.
	Estimate *Estimate `json:"-"`
}

func (j job) newResult(history training.History) *Result {
	return &Result{FormatVersion: folder.Version, Task: j.Task, Method: j.Name, Start: j.Choice, History: history}
}

// SourceResult describes one source.
type SourceResult struct {
	// Name is the user's. In metrics.json a local source has only its number.
	Name string `json:"name"`
	// Weight is the mean of α over the words, if the method has an aggregated view.
	Weight *float64 `json:"weight,omitempty"`
	// Scores are those of the source alone.
	Scores *eval.Scores `json:"scores,omitempty"`
}

// Table returns a row for each source and view. It is empty if there is nothing to show.
func (r *Result) Table() string {
	if r.ScoredOn == "" && len(r.Sources) == 0 {
		return ""
	}
	rows := []string{fmt.Sprintf("model\tweight\t%s", strings.TrimSpace(r.ScoredOn+" "+eval.Measure(r.Task)))}
	add := func(name string, weight *float64, scores *eval.Scores) {
		cells := []string{name, "-", "-"}
		if weight != nil {
			cells[1] = fmt.Sprintf("%.2f", *weight)
		}
		if scores != nil {
			cells[2] = fmt.Sprintf("%.2f", scores.Headline())
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	for _, source := range r.Sources {
		add("source "+source.Name, source.Weight, source.Scores)
	}
	if r.Aggregated != nil {
		add("aggregated view", nil, r.Aggregated)
	}
	if r.Target != nil {
		add("target view", nil, r.Target)
	}
	return tabulate(rows)
}

// tabulate aligns rows whose cells are separated by tabs.
func tabulate(rows []string) string {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(rows, "\n")) // a Builder takes every write
	_ = columns.Flush()
	return table.String()
}
