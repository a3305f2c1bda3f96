package recipe

import (
	"cmp"
	"math"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
)

// DefaultEncoder is the model that training starts from unless another is named.
const DefaultEncoder = "FacebookAI/xlm-roberta-base"

const (
	// MostUnlabeled sentences are read, unless the settings give another number.
	MostUnlabeled = 20_000
	// UsefulShare of the best source's score tells a weak source from a useless one.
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
	refineSteps = 60
	// Teaching reads mostTaught sentences when the start lacks everything: in the paper's table 8, more than 4,000
	// different ones gain little. It reads leastTaught when it seems to lack nothing, which 50 sentences can't be sure of.
	mostTaught, leastTaught = defaultEpochs * 4000, 48
	// parserPace is for a parser from a trained start, which has further to go in its few steps than a tagger.
	parserPace = 2.4
	// With more pieces for a word, a start spells the language out, and its lowest layers have something to learn.
	mostPieces = 2.1
)

// draft is a recipe that still lacks its stages.
type draft struct {
	Recipe
	Measured
	rounds int
	// samplesText is false if the settings say how much of the text to use.
	samplesText bool
}

// Make returns the method's recipe. Settings that the method doesn't read play no part in it.
func (m Method) Make(given settings.All, measured Measured) Recipe {
	if m.stages == nil {
		return Recipe{Level: m.Level}
	}
	given = given.Within(m.Scopes...)
	d := draft{Measured: measured, rounds: given.Rounds, samplesText: given.MaxUnlabeled == settings.Auto}
	d.Recipe = Recipe{Level: m.Level, SharedAttention: given.SharedAttention, Engine: given.Engine}
	learnsWeights := slices.Contains(m.Scopes, settings.Aggregator)
	if learnsWeights && d.Labeled == 0 {
		d.Level = aggregation.Uniform
	}
	d.MultiView = refining(given, measured)
	if learnsWeights {
		d.MultiView.AggregatorRate = cmp.Or(d.MultiView.AggregatorRate, aggregatorRate(d.Level, d.Hidden))
	}
	d.Settings = m.steps(given.Settings, measured)
	if !m.pacesTeaching(d) {
		d.Settings.Epochs = cmp.Or(d.Settings.Epochs, m.epochs(d))
	}
	d.Stages = m.stages(d)
	return d.Recipe
}

func refining(given settings.All, measured Measured) settings.MultiView {
	steps, ending := refineSteps, settings.LastEnding
	if measured.Start != Bare { // teaching may be too short to show many labelled sentences
		steps, ending = max(steps, defaultEpochs*measured.Labeled/given.Settings.BatchSize), settings.MeanEnding
	}
	if given.MultiView.RefineSteps == settings.Auto {
		given.MultiView.RefineSteps = steps
	}
	given.MultiView.Ending = cmp.Or(given.MultiView.Ending, ending)
	return given.MultiView
}

// steps fills in the settings that depend on the encoder. Narrow ones take and need larger steps.
func (m Method) steps(given settings.Steps, measured Measured) settings.Steps {
	rate := 5e-5 * 768 / float64(measured.Hidden)
	if measured.Start.IsTrained() && measured.Parser {
		rate *= parserPace
	}
	given.LearningRate = cmp.Or(given.LearningRate, rate)
	if given.FreezeLayers == settings.Auto && (m.makesSource || measured.Start.IsTrained() && measured.PiecesPerWord <= mostPieces) {
		given.FreezeLayers = measured.Layers / 3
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

func (m Method) epochs(d draft) int {
	sentences := cmp.Or(d.Unlabeled, d.Labeled)
	if m.SourceCorpora == Required {
		sentences = d.Labeled + d.Borrowed
	}
	epochs := max(defaultEpochs, d.epochsFor(fewestSteps, sentences))
	if m.makesSource {
		return min(epochs, d.epochsFor(sourceSteps, sentences))
	}
	return epochs
}

func (d draft) epochsFor(steps, sentences int) int {
	batches := (sentences-1)/d.Settings.BatchSize + 1
	return (steps-1)/max(batches, 1) + 1
}

// pacesTeaching reports whether the length of teaching follows from what the start lacks, unless the settings give it.
func (m Method) pacesTeaching(d draft) bool {
	refiningSuffices := d.Start.IsTrained() && d.MultiView.RefineSteps > 0
	return d.Start != Bare && slices.Contains(m.Scopes, settings.Consensus) && (d.Unlabeled > 0 || refiningSuffices)
}

// taught takes a share of the paper's length: all of it for a bare encoder, and next to none for a start that has what its teachers have.
func (d draft) taught() (_ Text, epochs int) {
	whole := Text{Use: Sampled, Count: d.Unlabeled}
	if d.Unlabeled == 0 {
		return Text{}, d.Settings.Epochs
	} else if d.Settings.Epochs > 0 {
		return whole, d.Settings.Epochs
	}
	part := Text{Use: Sampled, Count: min(max(defaultEpochs, d.epochsFor(fewestSteps, d.Unlabeled))*d.Unlabeled, mostTaught)}
	if d.Start.IsTrained() {
		part = Text{Use: Disputed, Count: max(int(d.Lack*float64(min(defaultEpochs*d.Unlabeled, mostTaught))), leastTaught)}
	}
	if part.Count < d.Unlabeled && d.samplesText {
		return part, 1
	}
	return whole, max((part.Count+d.Unlabeled/2)/d.Unlabeled, 1)
}
