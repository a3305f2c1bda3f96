package recipe

import (
	"cmp"
	"math"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

const (
	// MostUnlabeled sentences are read, unless the settings give another number.
	MostUnlabeled = 20_000
	// UsefulShare of the best source's score lets a source into a soup. One below that teaches as it is.
	UsefulShare = 0.5
	// SoupShare is how much of its best member's score a soup must keep. One that is a little behind
	// before training is ahead after it; one of models that have drifted too far apart is far behind.
	SoupShare = 0.8
)

const (
	// A text gets that many passes, and a small one as many more as make fewestSteps.
	defaultEpochs, fewestSteps = 3, 150
	// sourceSteps make a good source. The command finetune ends with the epoch that reaches them.
	sourceSteps = 700
	// refineSteps end the paper's course. Refining that ends by itself takes fewestRefining or more.
	refineSteps, fewestRefining = 60, 48
	// mostFitting steps are for a bare encoder that learns from a few labelled sentences alone.
	mostFitting = 400
	// parserPace is for a parser that has few steps, and further to go in them than a tagger.
	parserPace = 2.4
)

// draft is a recipe in the making.
type draft struct {
	Measured
	method   Method
	given    settings.All
	effort   effort
	level    aggregation.Level
	mayAdapt bool
	learners []Learner
}

// Make returns the method's recipe. Settings that the method doesn't read play no part in it.
func (m Method) Make(given settings.All, measured Measured) Recipe {
	if m.stages == nil {
		return Recipe{Level: m.Level}
	}
	given = given.Within(m.Scopes...)
	d := &draft{Measured: measured, method: m, given: given, effort: efforts[given.Effort], level: m.Level}
	d.mayAdapt = m.MayAdapt(given, d.Labeled, d.Unlabeled)
	if d.learnsWeights() && d.Labeled == 0 {
		d.level = aggregation.Uniform
	}
	d.addLearner(0)
	made := Recipe{Stages: m.stages(d), Learners: d.learners, SharedAttention: given.SharedAttention, Engine: given.Engine}
	if d.LearnerLayers > 0 {
		made.Language = new(LanguageFor(given.Teaching, d.LearnerLayers))
	}
	if d.Sources > 0 {
		made.Level = d.level
	}
	return made
}

func (d *draft) learnsWeights() bool { return slices.Contains(d.method.Scopes, settings.Aggregator) }

// addLearner adds one that starts from the soup of that number, or with 0 from the student's start, and returns its index.
func (d *draft) addLearner(soup int) int {
	from := append([]Candidate{d.Student}, d.Soups...)[soup]
	learner := Learner{Soup: soup, Settings: d.steps(from), MultiView: d.given.MultiView}
	if soup > 0 { // --freeze-layers is checked against the student
		learner.Settings.FreezeLayers = min(learner.Settings.FreezeLayers, from.Layers)
	}
	if d.learnsWeights() {
		learner.MultiView.AggregatorRate = cmp.Or(learner.MultiView.AggregatorRate, aggregatorRate(d.level, from.Hidden))
	}
	if !d.method.hasDefaultRun(d.given) {
		learner.Settings.Epochs = cmp.Or(learner.Settings.Epochs, d.epochs())
		learner.MultiView.Ending = cmp.Or(learner.MultiView.Ending, settings.LastEnding)
		if learner.MultiView.RefineSteps == settings.Auto {
			learner.MultiView.RefineSteps = refineSteps
		}
	}
	d.learners = append(d.learners, learner)
	return len(d.learners) - 1
}

// baseRate is larger for narrow encoders, which take and need larger steps.
func baseRate(hidden int) float64 { return 5e-5 * 768 / float64(hidden) }

// steps fills in the settings that depend on the encoder.
func (d *draft) steps(from Candidate) settings.Steps {
	given, rate := d.given.Settings, baseRate(from.Hidden)
	if d.Parser && (from.Kind != Bare || d.fitsFewSentences()) {
		rate *= parserPace
	}
	given.LearningRate = cmp.Or(given.LearningRate, rate)
	if given.FreezeLayers == settings.Auto && (d.method.makesSource || from.Kind != Bare && !d.IsUnknown) {
		given.FreezeLayers = from.Layers / 3
	}
	given.FreezeLayers = max(given.FreezeLayers, 0)
	return given
}

// aggregatorRate makes a step move the sources' scores by a like amount at any size.
// In attention each of hidden² weights adds to a score, which is then divided by √hidden.
func aggregatorRate(level aggregation.Level, hidden int) float64 {
	switch {
	case level.Attends():
		return 3e-4 * math.Pow(768/float64(hidden), 1.5)
	case level.Learns():
		return 2e-2
	default:
		return 0
	}
}

// fitsFewSentences is for finetune on so few that the usual passes would be over too soon.
func (d *draft) fitsFewSentences() bool {
	return d.method.Labeled == Required && d.given.Settings.Epochs == 0 && d.epochsFor(fewestSteps, d.Labeled) > defaultEpochs
}

func (d *draft) epochs() int {
	sentences := cmp.Or(d.Unlabeled, d.Labeled)
	if d.method.SourceCorpora == Required {
		sentences = d.Labeled + d.Borrowed
	}
	epochs := max(defaultEpochs, d.epochsFor(fewestSteps, sentences))
	switch {
	case d.fitsFewSentences():
		return d.epochsFor(mostFitting, sentences)
	case d.method.makesSource:
		return min(epochs, d.epochsFor(sourceSteps, sentences))
	case d.given.Effort == settings.NoEffort && d.Unlabeled == 0 && d.Student.Kind.IsTrained() && d.given.MultiView.RefineSteps > 0:
		return 0 // such a run began with its refining steps
	default:
		return epochs
	}
}

func (d *draft) epochsFor(steps, sentences int) int {
	batches := (sentences-1)/d.given.Settings.BatchSize + 1
	return (steps-1)/max(batches, 1) + 1
}
