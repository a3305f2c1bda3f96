package experiment

import (
	"slices"
	"strconv"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/recipe"
)

var tasks = []corpus.Task{corpus.NER, corpus.POS, corpus.Dep, corpus.UD}

// mainTask is that of the labels which models are compared by. A plan for UD has trees.
func mainTask(task corpus.Task) corpus.Task {
	if task == corpus.UD {
		return corpus.Dep
	}
	return task
}

// plan is what a plan file says. docs/experiments.md describes its keys.
type plan struct {
	at    value
	title string
	task  corpus.Task
	// labels declares the targets' labels. With allLabels, they are those of each target's whole training corpus.
	labels    []string
	allLabels bool
	// scoreOn is "test" or "dev".
	scoreOn     string
	selectOnDev bool

	languages                []*language
	targetNames, sourceNames []value
	targets, sources         []*language
	sourceTraining           sourceTraining

	settings changes
	methods  []planned
	axes     axes
	variants []variant
	tuning   *tuning
}

// language is a target, a source or both.
type language struct {
	at                          value
	name                        string
	train, dev, test, unlabeled file
	// devSentences, if set, is how many of dev, or else of train, are the development set.
	devSentences int
	// model, if set, is the source, which is then not trained.
	model    string
	labelMap map[string]string
	training sourceTraining
}

// file is a corpus that the plan may name.
type file struct {
	at value
	corpus.File
}

// sourceTraining says how a source is made from a corpus. What is nil is left to the level above.
type sourceTraining struct {
	sentences *size
	seed      *uint64
	settings  changes
}

// axes are the grid's dimensions of which a method may have its own.
type axes struct {
	seeds, samples     []uint64
	labeled, unlabeled []size
}

// or fills in the dimensions that are not given.
func (a axes) or(other axes) axes {
	return axes{orElse(a.seeds, other.seeds), orElse(a.samples, other.samples), orElse(a.labeled, other.labeled), orElse(a.unlabeled, other.unlabeled)}
}

func orElse[T any](list, other []T) []T {
	if len(list) == 0 {
		return other
	}
	return list
}

// planned is a method with what the plan says of it alone.
type planned struct {
	at       value
	name     recipe.Name
	axes     axes
	settings changes
}

// variant is a named change to the settings, such as an ablation.
type variant struct {
	name     string
	settings changes
}

// tuning searches for settings on one language's development set, a stage at a time.
type tuning struct {
	languageName value
	language     *language
	axes         axes
	stages       []stage
}

type stage struct {
	// candidates are all the combinations of the stage's grid.
	candidates []changes
	// methods is empty for all that train.
	methods []recipe.Name
}

// size is a number of sentences, or all.
type size int

const all size = -1

func (s size) String() string {
	if s == all {
		return "all"
	}
	return strconv.Itoa(int(s))
}

// sourcesFor leaves the target out.
func (p *plan) sourcesFor(target *language) []*language {
	return where(p.sources, func(source *language) bool { return source != target })
}

// learners are the targets, and the language that is tuned on.
func (p *plan) learners() []*language {
	if p.tuning == nil || p.tuning.language == nil || slices.Contains(p.targets, p.tuning.language) {
		return p.targets
	}
	return append(slices.Clone(p.targets), p.tuning.language)
}

func (l *language) hasDev() bool { return l.dev.at.given() || l.devSentences > 0 }

func (p *plan) canScore(l *language) bool {
	if p.scoreOn == "dev" {
		return l.hasDev()
	}
	return l.test.at.given()
}

func (p *plan) anyMethod(has func(recipe.Name) bool) bool {
	return slices.ContainsFunc(p.methods, func(m planned) bool { return has(m.name) })
}
