package orchestrator

import (
	"cmp"
	"math"
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/training"
)

// DefaultEncoder is the model that training starts from unless another is named.
const DefaultEncoder = "FacebookAI/xlm-roberta-base"

// Unless Epochs is set, a run makes defaultEpochs, or as many more as give minimumSteps.
const (
	defaultEpochs = 3
	minimumSteps  = 150
)

const defaultMaxUnknown = 0.2

// NewFinetune returns a job with the default settings.
func NewFinetune(task corpus.Task) Finetune {
	return Finetune{Training: Training{
		Task: task, Encoder: DefaultEncoder, SaveEvery: 5 * time.Minute, MaxUnknown: defaultMaxUnknown,
		Settings: training.Settings{BatchSize: 16, HeadRate: 1e-3, WeightDecay: 0.01, Seed: 1},
	}}
}

// NewTransfer returns a job with the default settings.
func NewTransfer(task corpus.Task) Transfer {
	job := Transfer{
		Training: NewFinetune(task).Training, Method: Sub, MaxUnlabeled: 20_000, Rounds: 3,
		MultiView: training.MultiView{
			Mu: 0.2, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1,
			Consensus: aggregation.KL, AggregatorWarmup: 1, AggregatorEntropy: 0.1, RefineSteps: 60,
		},
	}
	job.Settings.WeightDecay = 0
	return job
}

// settle fills in the settings that depend on the encoder and on the sentences in an epoch.
func settle(settings training.Settings, config encoder.Config, sentences int) training.Settings {
	settings.Epochs = cmp.Or(settings.Epochs, max(defaultEpochs, training.EpochsFor(minimumSteps, sentences, settings.BatchSize)))
	// Narrow encoders take, and need, larger steps.
	settings.LearningRate = cmp.Or(settings.LearningRate, 5e-5*768/float64(config.Hidden))
	return settings
}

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
