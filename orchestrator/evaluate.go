package orchestrator

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Evaluate scores a file of predictions or a model against gold tags. With neither, Gold
// is a conlleval file, which has gold and predicted tags in its last two columns.
// The task may also be [corpus.UD], for which a model starts from the gold file's text.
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
	scores := test.Score(systems[0].Predictions)
	scores.Metrics = systems[0].Metrics
	return scores, nil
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
	run := report.Run{Task: test.Task, HeldOut: test.Gold, Strict: test.Strict, ScoredOn: "gold", Target: &first.Model, Sources: first.sources, Trust: first.trust}
	if len(systems) == 1 {
		a.Evaluation = test.Evaluate(first.Predictions)
	} else {
		second := systems[1].Model
		a.Evaluation, a.Names = test.EvaluatePair(first.Predictions, second.Predictions), append(a.Names, second.Name)
		second.Scores, a.Second.Metrics = &a.Second.Scores, systems[1].Metrics
		run.Second = &second
	}
	a.Metrics = first.Metrics
	if page == nil {
		return a, nil
	}
	run.Evaluation, run.Target.Scores = &a.Evaluation, &a.Scores
	if slices.ContainsFunc(systems, system.isAligned) {
		run.Facts = alignmentFacts(first.Metrics)
	}
	return a, run.Write(page)
}

func alignmentFacts(metrics []eval.Metric) []report.Fact {
	facts := []report.Fact{{Name: "words", Value: "aligned by their characters; one that only a system has stands in brackets after its sentence"}}
	for _, metric := range metrics {
		facts = append(facts, report.Fact{Name: metric.Name + " F1", Value: fmt.Sprintf("%.2f", metric.F1)})
	}
	return facts
}

// system is what a file or a model predicted.
type system struct {
	report.Model
	eval.System
	task corpus.Task // of a model
	// sources and trust explain an aggregated view.
	sources []report.Model
	trust   [][]float32
}

func (s system) isAligned() bool { return s.Metrics != nil }

// predict reads the files before it runs any model. With explain, an aggregated view tells what each source said.
func (e Evaluate) predict(ctx context.Context, explain bool) (test eval.Test, systems []system, err error) {
	if err := e.validate(); err != nil {
		return test, nil, err
	}
	files, models := []corpus.File{e.Predicted}, []string{e.Model}
	if e.SecondPredicted.Path != "" || e.SecondModel != "" {
		files, models = append(files, e.SecondPredicted), append(models, e.SecondModel)
	}
	gold, systems, err := e.readFiles(files)
	explain = explain && e.Task != corpus.UD && !slices.ContainsFunc(systems, system.isAligned) // the weights are for the gold words
	matched := make([]eval.System, len(systems))
	for i, model := range models {
		if model != "" && err == nil {
			systems[i], err = e.runModel(ctx, model, gold, explain && i == 0)
		}
		if err != nil {
			return test, nil, err
		}
		matched[i] = systems[i].System
	}
	test, predictions, err := gold.Test(matched...)
	for i := range predictions {
		systems[i].Predictions = predictions[i]
	}
	return test, systems, err
}

func (e Evaluate) validate() error {
	var p settings.Problems
	p.Add("--task", checkTask(e.Task))
	p.Require(e.Gold.Path != "", "--gold is needed")
	p.Require(e.Model == "" || e.Predicted.Path == "", "a system is a file of predictions or a model, not both")
	p.Require(e.SecondModel == "" || e.SecondPredicted.Path == "", "a system is a file of predictions or a model, not both")
	p.Require(e.Task != corpus.UD || e.Model != "" || e.Predicted.Path != "", "--task ud needs --pred or --model")
	p.Require(!e.Strict || e.Task != corpus.POS && e.Task != corpus.Dep && e.Task != corpus.UD, "--strict is for --task ner")
	return p.Err()
}

// readFiles returns a system for each file, which is empty if the file has no path.
func (e Evaluate) readFiles(files []corpus.File) (_ eval.Gold, systems []system, err error) {
	gold, predicted := eval.Gold{Task: e.Task, Strict: e.Strict}, make([]*corpus.Corpus, len(files))
	gold.Corpus, predicted[0], err = e.readGold()
	for i, file := range files {
		switch {
		case file.Path == "" || err != nil:
		case e.Task == corpus.UD:
			predicted[i], err = corpus.ReadTreebank(file)
		default:
			predicted[i], err = corpus.ReadPredicted(file, e.Task)
		}
	}
	if err != nil {
		return gold, nil, err
	}
	alike := corpus.SplitAlike(append(predicted, gold.Corpus)...)
	gold.Corpus, predicted = alike[len(files)], alike[:len(files)]
	systems = make([]system, len(files))
	for i := range files {
		if predicted[i] != nil && err == nil {
			systems[i].Name = predicted[i].File.Name()
			systems[i].System, err = gold.Match(predicted[i], e.Task)
		}
	}
	return gold, systems, err
}

// readGold also returns the predictions of a conlleval file.
func (e Evaluate) readGold() (gold, predicted *corpus.Corpus, err error) {
	switch {
	case e.Task == corpus.UD:
		gold, err = corpus.ReadTreebank(e.Gold)
	case e.Predicted.Path == "" && e.Model == "":
		gold, predicted, err = corpus.ReadScored(e.Gold, e.Task)
	default:
		gold, err = corpus.ReadLabeled(e.Gold, e.Task)
	}
	if err == nil {
		err = gold.CheckReviewed()
	}
	if err != nil || e.Task != corpus.UD {
		return gold, predicted, err
	}
	tagged, err := gold.WithUPOS() // the guesses may have been a tagger's
	if err == nil {
		err = tagged.CheckReviewed()
	}
	return gold, nil, err
}
