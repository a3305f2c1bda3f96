package orchestrator

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/training"
)

// Result is what a training job measured. The model folder has it as metrics.json.
type Result struct {
	FormatVersion int         `json:"format_version"`
	Task          corpus.Task `json:"task"`
	Method        Method      `json:"method"`
	// Start is how the student and the soups were chosen. It is nil where the settings named the start.
	Start *start.Choice `json:"start,omitempty"`
	training.History

	// ScoredOn is "test", or without a test set "dev". Without either, the scores below are nil.
	ScoredOn string         `json:"scored_on,omitempty"`
	Sources  []SourceResult `json:"sources,omitempty"`
	infer.Scores

	// Expected is what the labelled sentences say of the model, if there are enough of them.
	Expected *Expected `json:"expected_score,omitempty"`
	// Unexpected says why there is no expected score, where that is not for lack of sentences.
	Unexpected string `json:"no_expected_score,omitempty"`

	// Stages describes the recipe, after a dry run.
	Stages string `json:"-"`
	// Estimate is what the checks expected. It is nil for a job that had already finished.
	Estimate *Estimate `json:"-"`
}

func (j job) newResult(history training.History) *Result {
	return &Result{FormatVersion: folder.Version, Task: j.Task, Method: j.name, Start: j.Choice, History: history}
}

// SourceResult describes one source.
type SourceResult struct {
	// Name is the user's. In metrics.json a local source has only its number.
	Name string `json:"name"`
	// Weight is the mean of α over the words, if the method has an aggregated view.
	Weight *float64 `json:"weight,omitempty"`
	// Labeled is its headline score on the labelled sentences.
	Labeled *float64 `json:"labeled_score,omitempty"`
	// HoldsLabels is set for a file that is so right on the scored sentences that it must have been made from their labels.
	HoldsLabels bool `json:"holds_labels,omitempty"`
	// Scores are those of the source alone.
	Scores *eval.Scores `json:"scores,omitempty"`
}

// Table returns a row for each source and view, and says in plain words what the model is worth. It is empty if there is nothing to show.
func (r *Result) Table() string {
	if r.ScoredOn == "" && len(r.Sources) == 0 && r.Expected == nil && r.Unexpected == "" {
		return ""
	}
	measure := eval.Measure(r.Task)
	rows := []string{"model\tweight\t" + cmp.Or(r.ScoredOn, "labelled") + " " + measure}
	var onLabeled, notes []string
	for _, source := range r.Sources {
		rows = append(rows, "source "+source.Name+"\t"+cell(source.Weight)+"\t"+cell(cmp.Or(headline(source.Scores), source.Labeled)))
		if source.Labeled != nil && r.ScoredOn != "" {
			onLabeled = append(onLabeled, cell(source.Labeled))
		}
		if source.HoldsLabels {
			notes = append(notes, fmt.Sprintf("Source %s seems to hold the labels of --%s, so the model card leaves out the scores that it flatters.", source.Name, r.ScoredOn))
		}
	}
	if r.Aggregated != nil {
		rows = append(rows, "aggregated view\t-\t"+cell(headline(r.Aggregated)))
	}
	if r.Target != nil {
		rows = append(rows, "target view\t-\t"+cell(headline(r.Target)))
	}
	if r.ScoredOn == "" && r.Expected != nil {
		rows = append(rows, "your model, expected\t-\t"+cell(&r.Expected.Score))
	}
	if r.Target != nil && r.Aggregated != nil {
		notes = append(notes, "Your model is the target view. The aggregated view is the sources together, as they came.")
	} else if r.Aggregated != nil {
		notes = append(notes, "Your model is the aggregated view: the sources together.")
	}
	if r.Columns != nil {
		notes = append(notes, fmt.Sprintf("On the same words its further columns have: %v.", r.Columns))
	}
	if r.Contest != nil {
		notes = append(notes, r.Contest.Describe(r.Task))
	}
	if len(onLabeled) > 0 {
		notes = append(notes, "On the labelled sentences the sources have "+strings.Join(onLabeled, ", ")+".")
	}
	if x := r.Expected; x != nil {
		notes = append(notes, fmt.Sprintf("Your model's expected %s on text like yours: %.1f (90%% interval: %.1f to %.1f).", measure, x.Score, x.Low, x.High))
	}
	if r.Expected != nil && r.Steps > 0 {
		notes = append(notes, r.Expected.Advice()...)
	}
	if r.Unexpected != "" {
		notes = append(notes, "There is no expected score, since "+r.Unexpected+".")
	}
	if len(rows) == 1 {
		return strings.Join(notes, "\n") + "\n"
	}
	return tabulate(rows) + strings.Join(append(notes, ""), "\n")
}

func headline(scores *eval.Scores) *float64 {
	if scores == nil {
		return nil
	}
	return new(scores.Headline())
}

func cell(number *float64) string {
	if number == nil {
		return "-"
	}
	return fmt.Sprintf("%.2f", *number)
}

// tabulate aligns rows whose cells are separated by tabs.
func tabulate(rows []string) string {
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(columns, strings.Join(rows, "\n")) // a Builder takes every write
	_ = columns.Flush()
	return table.String()
}

// outlook is the expected score as the report and the card show it.
func (r *Result) outlook() *report.Expected {
	if r.Expected == nil {
		return nil
	}
	return &report.Expected{Score: r.Expected.Score, Low: r.Expected.Low, High: r.Expected.High}
}
