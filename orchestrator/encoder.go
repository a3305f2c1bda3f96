package orchestrator

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/start"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime/orttraining"
)

// DefaultEncoder is the model that training starts from unless another is named.
const DefaultEncoder = "FacebookAI/xlm-roberta-base"

// widestEncoder reads more scripts than the default does.
const widestEncoder = "cis-lmu/glot500-base"

// sourceSteps make a good source. finetune ends with the epoch that reaches them, unless Epochs is set.
const sourceSteps = 700

// parserPace is for a parser from a trained start, which has further to go in its few steps than a tagger.
const parserPace = 2.4

// fitEncoder checks that the encoder suits the text and the settings, and fills in those that depend on it.
func fitEncoder(spec method.Spec, isFinetune bool) (method.Spec, error) {
	model := spec.Encoder
	perEpoch := cmp.Or(len(spec.Data.Unlabeled), len(spec.Data.Labeled))
	if spec.SourceCorpora == method.Required {
		perEpoch = len(spec.Data.Labeled) + len(spec.Data.Pooled())
	}
	given := &spec.Settings
	if given.MultiView.RefineSteps == settings.Auto {
		given.MultiView.RefineSteps = settings.DefaultRefineSteps
		if spec.Choice != nil { // teaching may be too short to show many labelled sentences
			given.MultiView.RefineSteps = max(settings.DefaultRefineSteps, training.DefaultEpochs*len(spec.Data.Labeled)/given.Settings.BatchSize)
		}
	}
	epochs := training.DefaultEpochsFor(perEpoch, given.Settings.BatchSize)
	if isFinetune {
		epochs = min(epochs, training.EpochsFor(sourceSteps, perEpoch, given.Settings.BatchSize))
	}
	if !spec.PacesTeaching() {
		given.Settings.Epochs = cmp.Or(given.Settings.Epochs, epochs)
	}
	if len(spec.Members) > 0 && spec.Head() == task.Parser {
		given.Settings.LearningRate = cmp.Or(given.Settings.LearningRate, parserPace*defaultRate(model.Config))
	}
	given.Settings = settle(given.Settings, model.Config, isFinetune || startKnowsTheWords(spec))
	ending := settings.MeanEnding
	if spec.Choice == nil {
		ending = settings.LastEnding
	}
	given.MultiView.Ending = cmp.Or(given.MultiView.Ending, ending)
	spec.TrainedIn = training.ChoosePrecision(given.Engine, given.Precision, model.Config, spec.Host.Runtime)

	learnsWeights := slices.Contains(spec.Scopes, settings.Aggregator)
	if learnsWeights && len(spec.Data.Labeled) == 0 {
		spec.Host.Say("no labelled sentences: the sources are weighed equally")
		spec.Level = aggregation.Uniform
	}
	given.MultiView.AggregatorRate = cmp.Or(given.MultiView.AggregatorRate, defaultAggregatorRate(spec.Level, model.Config.Hidden))
	if !learnsWeights {
		given.MultiView.AggregatorRate = 0
	}
	return spec, errors.Join(checkReadable(spec), checkFit(spec))
}

// startKnowsTheWords is false for a language that the start spells out in small pieces. Its lowest layers then have something to learn.
func startKnowsTheWords(spec method.Spec) bool {
	const mostPieces = 2.1
	return len(spec.Members) > 0 && start.Read(spec.Encoder, triedText(spec)).PiecesPerWord <= mostPieces
}

func checkReadable(spec method.Spec) error {
	name, unknown := spec.Encoder.Name, unknownShare(spec, spec.Encoder)
	if len(spec.Members) == 0 { // or else it has been said of a source
		spec.Host.Say("encoder %s: %.1f%% unknown words", name, 100*unknown)
	}
	if unknown <= spec.Settings.MaxUnknown {
		return nil
	}
	better := DefaultEncoder
	if name == DefaultEncoder {
		better = widestEncoder
	}
	return fmt.Errorf("%s can't read %.0f%% of the words; use an encoder that knows their script, such as --encoder %s, or raise --max-unknown from %g",
		name, 100*unknown, better, spec.Settings.MaxUnknown)
}

func unknownShare(spec method.Spec, model *checkpoint.Checkpoint) float64 {
	return model.Tokenizer.UnknownShare(dataset.Words(spec.Data.All()))
}

func checkFit(spec method.Spec) error {
	config, frozen := spec.Encoder.Config, spec.Settings.Settings.FreezeLayers
	otherWidth := func(s aggregation.Source) bool { return s.Hidden != spec.Aligned[0].Hidden }
	switch {
	case frozen > config.Layers:
		return settings.Usagef("--freeze-layers is %d, but %s has %d layers", frozen, spec.Encoder.Name, config.Layers)
	case spec.Settings.SharedAttention && spec.Level.Attends() && slices.ContainsFunc(spec.Aligned, otherWidth):
		return errors.New("--shared-attention needs sources of one hidden size")
	case spec.Settings.Engine == settings.ORTTraining:
		return orttraining.CheckSize(training.TrainedWeights(config, frozen))
	}
	return nil
}

// settle fills in the settings that depend on the encoder. freezes is for a run in which the lowest layers have little to learn.
func settle(steps settings.Steps, config encoder.Config, freezes bool) settings.Steps {
	if steps.FreezeLayers == settings.Auto && freezes {
		steps.FreezeLayers = config.Layers / 3
	}
	steps.FreezeLayers = max(steps.FreezeLayers, 0)
	steps.LearningRate = cmp.Or(steps.LearningRate, defaultRate(config))
	return steps
}

// defaultRate is higher for narrow encoders, which take and need larger steps.
func defaultRate(config encoder.Config) float64 { return 5e-5 * 768 / float64(config.Hidden) }

// defaultAggregatorRate makes a step move the sources' scores by a like amount at any size.
// In attention each of hidden² weights adds to a score, which is then divided by √hidden.
func defaultAggregatorRate(level aggregation.Level, hidden int) float64 {
	switch level {
	case aggregation.Uniform, aggregation.Max, aggregation.Vote:
		return 0
	case aggregation.Lang:
		return 2e-2
	default:
		return 3e-4 * math.Pow(768/float64(hidden), 1.5)
	}
}
