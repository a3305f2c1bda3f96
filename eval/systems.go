package eval

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Gold is a labelled corpus that systems are scored against, however they split its text. For UD the corpora are
// as [corpus.ReadTreebank] gives them, and the headline is that of Dep or, without trees, of POS.
type Gold struct {
	Task   corpus.Task
	Corpus *corpus.Corpus
	// Strict is that of a [Test].
	Strict bool
}

// System is what was predicted for a gold corpus's text.
type System struct {
	// Metrics are set if the words had to be aligned, and always for UD.
	Metrics []Metric

	labeled   []corpus.Prediction // for its own words
	alignment *alignment          // nil if those are the gold ones
}

// Match takes a system's corpus, which must have the gold one's text, apart from spaces and invisible marks.
// The task is the gold one but that, for UD, a system may have only the labels of POS or Dep.
func (g Gold) Match(predicted *corpus.Corpus, task corpus.Task) (s System, err error) {
	if _, err := (Test{Task: g.Task}).labelsOf(g.Corpus); err != nil {
		return s, err
	}
	s.labeled, err = Test{Task: g.Task, Strict: g.Strict && g.Task == corpus.NER}.labelsOf(predicted)
	if err != nil || g.Task != corpus.UD && corpus.SameWords(g.Corpus, predicted) == nil {
		return s, err
	}
	readings := []reading{{}, {skipsMarks: true}}
	if g.Task != corpus.UD {
		readings = append(readings, reading{skipsRanges: true}, reading{skipsRanges: true, skipsMarks: true})
	}
	gold, system, err := commonText(g.Corpus, predicted, readings)
	if err != nil {
		return s, err
	}
	system.has &= columnsOf[task]
	if s.alignment, err = align(gold, system); err == nil {
		s.Metrics = s.alignment.metrics()
	}
	return s, err
}

// Test returns the gold sentences, and each system's predictions for them. A word or an entity that only a system
// has is added at the end of its sentence, in brackets, so that it counts as a mistake. See [NoWord].
func (g Gold) Test(systems ...System) (t Test, predictions [][]corpus.Prediction, err error) {
	if t, err = g.plainTest(systems); err != nil {
		return t, nil, err
	}
	predictions = make([][]corpus.Prediction, len(systems))
	extras := make([][]extra, len(systems))
	for k, s := range systems {
		switch {
		case s.alignment == nil:
			predictions[k] = slices.Clone(s.labeled)
		case t.Task == corpus.NER:
			predictions[k], extras[k] = s.alignment.projectEntities(t, s.labeled)
		default:
			predictions[k], extras[k] = s.alignment.projectWords(t.Task)
		}
	}
	t.addExtras(predictions, extras)
	return t, predictions, nil
}

// plainTest settles what UD's headline counts: trees if all have them, and else tags.
func (g Gold) plainTest(systems []System) (Test, error) {
	if g.Task != corpus.UD {
		return NewTest(g.Task, g.Corpus, g.Strict)
	}
	shared := tags | trees
	for _, s := range systems {
		shared &= s.alignment.gold.has & s.alignment.system.has
	}
	if shared&trees != 0 {
		return NewTest(corpus.Dep, g.Corpus, false)
	}
	if shared&tags == 0 {
		return Test{}, fmt.Errorf("a parser can be compared only by its trees, and %s or the other system has none; give trees on all sides, or score each system alone", g.Corpus.File.Name())
	}
	tagged, err := g.Corpus.WithUPOS()
	if err != nil {
		return Test{}, err
	}
	return NewTest(corpus.POS, tagged, false)
}
