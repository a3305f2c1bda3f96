package orchestrator

import (
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/price"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/orchestrator/training"
)

// The names that jobs share with the packages below them.
type (
	// Options are common to all jobs. The zero value is right for most uses.
	Options = settings.Options
	// Progress is the state of one stage of a job.
	Progress = settings.Progress
	// UsageError means that a job's settings are wrong, whatever its files hold. It names them by their flags.
	UsageError = settings.UsageError
	// Method is a way to get a target model.
	Method = recipe.Name
	// Shard is one of several parts of a job.
	Shard = source.Shard
	// Sentences are those of a training job, by their roles.
	Sentences = dataset.Sentences
	// NamedCorpus is a source's training data, with the name that messages and label maps know it by.
	NamedCorpus = dataset.Named
	// Splitter is what a user says about how raw text is split.
	Splitter = dataset.Splitter
	// EpochScores are the views' scores on the development set at one step.
	EpochScores = training.EpochScores
	// WordList is a file with a word or phrase on each line, all of one entity type or part of speech.
	WordList = source.WordList
	// Estimate is what a training job expects to need.
	Estimate = price.Estimate
)

// DefaultEncoder is the model that training starts from unless another is named.
const DefaultEncoder = recipe.DefaultEncoder

// The methods, which docs/method.md describes.
const (
	Sub, Sent, Lang                      Method = "sub", "sent", "lang"
	SoftAvg, SoftSim                     Method = "soft-avg", "soft-sim"
	HardMean, HardMax, HardVote, HardCat Method = "hard-mean", "hard-max", "hard-vote", "hard-cat"
	DirectMean, DirectMax, DirectVote    Method = "dt-mean", "dt-max", "dt-vote"
	DirectBest, DirectGold               Method = recipe.DirectBest, recipe.DirectGold
	FinetuneOnly, Unified                Method = recipe.Finetune, "umm"
	SelfTraining, TriTraining            Method = "self-training", "tri-training"
)

// Methods lists the methods by name.
func Methods() []Method { return recipe.All() }

func checkTask(task corpus.Task) error {
	return settings.OneOf(task, corpus.NER, corpus.POS, corpus.Dep, corpus.UD)
}
