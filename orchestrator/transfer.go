package orchestrator

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Transfer trains a tagger or parser for the target language from frozen source models, a few
// labelled sentences and unlabelled text.
type Transfer struct {
	Training
	settings.Teaching
	Method Method
	// Sources are folders, Hugging Face names, or files of another system's predictions.
	// SourceFiles may say how to read some of those files.
	Sources     []string
	SourceFiles []corpus.File
	// WordLists teach where they match.
	WordLists []WordList
	// SourceData has the sources' training corpora, in their order, for the methods that need them.
	SourceData []corpus.File
	// LabelMap, if set, is a YAML file that renames the sources' labels before they are mapped.
	// Renamings does so in memory: by source, the new name of each label.
	LabelMap  string
	Renamings map[string]map[string]string
	// Without Labeled, the run is zero-shot: it takes the sources' labels and weighs them equally.
	Labeled, Unlabeled []corpus.File
	Splitter           Splitter
	// Oracles allows the methods that read the test set's labels. They make no model.
	Oracles bool
	// ScoresOnly writes no model, only the run's record.
	ScoresOnly bool
}

// NewTransfer returns a job with the default settings.
func NewTransfer(task corpus.Task) Transfer {
	defaults := settings.Defaults()
	return Transfer{Training: Training{Task: task, Learning: defaults.Learning}, Teaching: defaults.Teaching, Method: Sub}
}

// Run extracts the soft labels that the store lacks, trains, writes the model folder, and
// returns the scores of both views and of each source.
func (t Transfer) Run(ctx context.Context) (*Result, error) {
	if err := t.Validate(); err != nil {
		return nil, err
	}
	return t.order().carryOut(ctx)
}

func (t Transfer) order() order {
	o := t.Training.order(t.Method, t.Teaching)
	o.inputs.Labeled, o.inputs.Unlabeled, o.inputs.SourceData, o.inputs.Splitter = t.Labeled, t.Unlabeled, t.SourceData, t.Splitter
	o.inputs.Sources, o.inputs.SourceFiles, o.inputs.LabelMap, o.inputs.Renamings = t.Sources, t.SourceFiles, t.LabelMap, t.Renamings
	o.inputs.WordLists, o.scoresOnly = t.WordLists, t.ScoresOnly || t.Method.IsOracle()
	return o
}

// Validate returns a [UsageError] if the settings are wrong. It reads no file.
func (t Transfer) Validate() error {
	p := t.problems(&t.Teaching)
	if t.Method.IsOracle() {
		p.Require(t.Oracles, "--method %s reads the test set's labels, so it is for experiments only", t.Method)
		p.Require(t.Test.Path != "" || len(t.InMemory.Test) > 0, "--method %s needs --test", t.Method)
	} else {
		p.Add("--method", settings.OneOf(t.Method, slices.DeleteFunc(Methods(), Method.IsOracle)...))
	}
	for _, list := range t.WordLists {
		p.Require(list.Type != "" && list.File.Path != "", "--word-list takes a type and a file, as in DATE=months.txt")
		p.Require(t.Task != corpus.Dep && t.Task != corpus.UD, "--word-list is for --task ner and --task pos, and says nothing of trees")
	}
	given := recipe.Inputs{
		Sources: len(t.Sources), WordLists: len(t.WordLists), SourceData: len(t.SourceData) + len(t.InMemory.SourceData),
		Labeled: len(t.Labeled)+len(t.InMemory.Labeled) > 0, Unlabeled: len(t.Unlabeled)+len(t.InMemory.Unlabeled) > 0,
	}
	for _, lacking := range t.Method.Method().Lacks(given, t.MultiView, func(name string) string { return "--" + name }) {
		p = append(p, fmt.Sprintf("--method %s needs %s", t.Method, lacking))
	}
	return p.Err()
}
