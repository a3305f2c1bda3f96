package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

// Run is what the report of a training job or an evaluation shows. It leaves out the parts that have no data.
type Run struct {
	Task   corpus.Task
	Method string
	// Facts describe the set-up, such as the encoder and the settings.
	Facts []Fact

	// Target and Aggregated are nil for a view that the method lacks.
	Target, Aggregated *Model
	Sources            []Model
	// Evaluation makes the page that of eval, with the Target's interval and every error of it.
	// Second is a system that it was compared with, and Strict says how entities were counted.
	Evaluation *eval.Evaluation
	Second     *Model
	Strict     bool

	// HeldOut holds the scored sentences. The page quotes examples only if they have their words: see [LabelsOnly].
	// ScoredOn names their flag: "test", "dev" or "gold".
	HeldOut  []corpus.Sentence
	ScoredOn string
	// Trust is α [words, sources] for each sentence that the views predicted, or nil.
	Trust [][]float32

	// Expected is nil without folds.
	Expected *Expected

	Loss Losses
	// Dev holds the development scores, and KeptStep is the step whose weights the model has.
	Dev      Curve
	KeptStep int
}

// Expected is an estimate of the model's score, with its 90% interval.
type Expected struct{ Score, Low, High float64 }

// LabelsOnly returns the sentences without their words, for a page that must quote none.
func LabelsOnly(sentences []corpus.Sentence) []corpus.Sentence {
	bare := make([]corpus.Sentence, len(sentences))
	for i, sentence := range sentences {
		bare[i] = corpus.Sentence{Tags: sentence.Tags, Heads: sentence.Heads}
	}
	return bare
}

// Model is a view or a source.
type Model struct {
	// A view needs no Name. Weight, the mean of α, is a source's.
	Name   string
	Weight *float64
	Scores *eval.Scores
	// Predictions are for the held-out sentences. Without those, a view's are for any others.
	Predictions []corpus.Prediction
}

// Losses holds the loss of each step, by its kind.
type Losses struct{ Labeled, Unlabeled, Refining []Point }

type runPage struct {
	Run
	Title, View string
	Summary     summary
	ByLabel     *weightTable
	Examples    []example
	Charts      []*chart
	Labels      *labelTable
	Confusions  *confusions
	Errors      *errorList
}

// Write writes the page. It fails if predictions or weights don't fit their sentences.
func (r Run) Write(w io.Writer) error {
	if err := r.check(); err != nil {
		return err
	}
	page := runPage{Run: r, Title: taskNames[r.Task], Summary: r.summarize(), ByLabel: r.weightsByLabel(), Charts: r.learningCurves()}
	if views := r.views(); len(views) > 0 {
		page.View = views[0].Name
	}
	if len(r.HeldOut) > 0 && len(r.shown()) > 0 {
		page.Labels, page.Confusions = r.scoresByLabel(), r.confusions()
		if r.HeldOut[0].Words != nil {
			page.Examples = r.examples()
		}
		if r.HeldOut[0].Words != nil && r.Evaluation != nil {
			page.Errors = r.errorList()
		}
	}
	return writePage(w, "run.html", page)
}

const targetView, aggregatedView = "target view", "aggregated view"

var taskNames = map[corpus.Task]string{corpus.NER: "Named entities", corpus.POS: "Parts of speech", corpus.Dep: "Dependency trees"}

// shown returns the predictions that the page looks into: those that the model folder gives by default.
func (r Run) shown() []corpus.Prediction {
	return cmp.Or(r.Target, r.Aggregated, &Model{}).Predictions
}

func (r Run) check() error {
	fits := func(gold corpus.Sentence, predicted corpus.Prediction) bool {
		words := len(gold.Tags)
		return (gold.Words == nil || len(gold.Words) == words) && len(predicted.Tags) == words &&
			(r.Task != corpus.Dep || len(gold.Heads) == words && len(predicted.Heads) == words)
	}
	for _, model := range append(r.views(), r.Sources...) {
		if len(r.HeldOut) > 0 && model.Predictions != nil && !slices.EqualFunc(r.HeldOut, model.Predictions, fits) {
			return fmt.Errorf("report: the predictions of %s don't fit the held-out sentences", model.Name)
		}
	}
	weighs := func(trust []float32, predicted corpus.Prediction) bool {
		return len(trust) == len(predicted.Tags)*len(r.Sources)
	}
	if r.Trust != nil && !slices.EqualFunc(r.Trust, r.shown(), weighs) {
		return fmt.Errorf("report: there are not %d weights for each word", len(r.Sources))
	}
	return nil
}

// views returns those that the method has, named, with the shown one first.
func (r Run) views() (views []Model) {
	names := []string{targetView, aggregatedView, "second system"}
	for i, view := range []*Model{r.Target, r.Aggregated, r.Second} {
		if view != nil {
			views = append(views, Model{Name: cmp.Or(view.Name, names[i]), Scores: view.Scores, Predictions: view.Predictions})
		}
	}
	return views
}

func (r Run) test() eval.Test { return eval.Test{Task: r.Task, Gold: r.HeldOut, Strict: r.Strict} }

// class is what a word is counted under: its entity type, its tag, or its relation without the subtype.
func (r Run) class(tag string) string {
	switch r.Task {
	case corpus.NER:
		_, entityType := corpus.SplitTag(tag)
		return cmp.Or(entityType, outside)
	case corpus.Dep:
		return corpus.BaseRelation(tag)
	default:
		return tag
	}
}

const outside = "O"

// isRight judges one word. A parser's needs its head and its relation, as in LAS.
func (r Run) isRight(gold corpus.Sentence, predicted corpus.Prediction, word int) bool {
	if r.Task != corpus.Dep {
		return gold.Tags[word] == predicted.Tags[word]
	}
	return gold.Heads[word] == predicted.Heads[word] && r.class(gold.Tags[word]) == r.class(predicted.Tags[word])
}
