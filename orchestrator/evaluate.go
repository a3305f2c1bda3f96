package orchestrator

import (
	"context"
	"fmt"
	"io"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Evaluate scores a file of predictions or a model against gold tags. With neither, Gold
// is a conlleval file, which has gold and predicted tags in its last two columns.
type Evaluate struct {
	ModelOptions
	Task            corpus.Task
	Gold, Predicted corpus.File
	Model           string
	// SecondPredicted or SecondModel is a system that Analyze compares with the first.
	SecondPredicted corpus.File
	SecondModel     string
	// Strict counts only entities that are valid IOB2.
	Strict bool
}

// Run returns the first system's scores.
func (e Evaluate) Run(ctx context.Context) (eval.Scores, error) {
	test, systems, err := e.predict(ctx, false)
	if err != nil {
		return eval.Scores{}, err
	}
	return test.Score(systems[0].Predictions), nil
}

// Analysis is an evaluation, with the names of its one or two systems.
type Analysis struct {
	eval.Evaluation
	Names []string
}

// String returns the scores for people.
func (a Analysis) String() string {
	if a.Second == nil {
		return a.Evaluation.String()
	}
	return fmt.Sprintf("first: %s\n%v\n\nsecond: %s\n%v\n\n%s, second less first: %v", a.Names[0], a.Evaluation, a.Names[1], a.Second, eval.Measure(a.Task), a.Difference)
}

// Analyze adds to the scores those of each label, an interval, and the test of two systems' difference.
// Unless page is nil, it writes the HTML report there, which lists the first system's errors.
func (e Evaluate) Analyze(ctx context.Context, page io.Writer) (Analysis, error) {
	test, systems, err := e.predict(ctx, page != nil)
	if err != nil {
		return Analysis{}, err
	}
	first := systems[0]
	a := Analysis{Names: []string{first.Name}}
	run := report.Run{Task: e.Task, HeldOut: test.Gold, Strict: test.Strict, ScoredOn: "gold", Target: &first.Model, Sources: first.sources, Trust: first.trust}
	if len(systems) == 1 {
		a.Evaluation = test.Evaluate(first.Predictions)
	} else {
		second := systems[1].Model
		a.Evaluation, a.Names = test.EvaluatePair(first.Predictions, second.Predictions), append(a.Names, second.Name)
		second.Scores = &a.Second.Scores
		run.Second = &second
	}
	if page == nil {
		return a, nil
	}
	run.Evaluation, run.Target.Scores = &a.Evaluation, &a.Scores
	return a, run.Write(page)
}

// system is what a file or a model predicted.
type system struct {
	report.Model
	// sources and trust explain an aggregated view.
	sources []report.Model
	trust   [][]float32
}

// predict reads the files before it runs any model. With explain, an aggregated view tells what each source said.
func (e Evaluate) predict(ctx context.Context, explain bool) (test eval.Test, systems []system, err error) {
	if err := e.validate(); err != nil {
		return test, nil, err
	}
	files, models := []corpus.File{e.Predicted}, []string{e.Model}
	if e.SecondPredicted.Path != "" || e.SecondModel != "" {
		files, models = append(files, e.SecondPredicted), append(models, e.SecondModel)
	}
	test, systems, err = e.readFiles(files)
	for i, model := range models {
		if model != "" && err == nil {
			systems[i], err = e.runModel(ctx, model, test, explain && i == 0)
		}
	}
	return test, systems, err
}

func (e Evaluate) validate() error {
	var p settings.Problems
	p.Add("--task", checkTask(e.Task))
	p.Require(e.Gold.Path != "", "--gold is needed")
	p.Require(e.Model == "" || e.Predicted.Path == "", "a system is a file of predictions or a model, not both")
	p.Require(e.SecondModel == "" || e.SecondPredicted.Path == "", "a system is a file of predictions or a model, not both")
	p.Require(!e.Strict || e.Task != corpus.POS && e.Task != corpus.Dep, "--strict is for --task ner")
	return p.Err()
}

// readFiles returns a system for each file, which is empty if the file has no path.
func (e Evaluate) readFiles(files []corpus.File) (test eval.Test, systems []system, err error) {
	var gold *corpus.Corpus
	predicted := make([]*corpus.Corpus, len(files))
	if e.Predicted.Path == "" && e.Model == "" {
		gold, predicted[0], err = corpus.ReadScored(e.Gold, e.Task)
	} else {
		gold, err = corpus.ReadLabeled(e.Gold, e.Task)
	}
	if err == nil {
		err = gold.CheckReviewed()
	}
	for i, file := range files {
		if file.Path != "" && err == nil {
			predicted[i], err = corpus.ReadPredicted(file, e.Task)
		}
	}
	if err == nil {
		alike := corpus.SplitAlike(append(predicted, gold)...)
		gold, predicted = alike[len(files)], alike[:len(files)]
		test, err = eval.NewTest(e.Task, gold, e.Strict)
	}
	systems = make([]system, len(files))
	for i := range files {
		if predicted[i] != nil && err == nil {
			systems[i].Name = predicted[i].File.Name()
			systems[i].Predictions, err = test.Predictions(gold, predicted[i])
		}
	}
	return test, systems, err
}
