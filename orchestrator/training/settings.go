// Package training is the one training loop: it plans the batches, builds the graph of a
// step, and runs it.
package training

import "github.com/polyview/polyview/aggregation"

// Settings are the hyper-parameters that all training shares.
type Settings struct {
	// Epochs counts passes over the unlabelled sentences, or over the labelled ones if there are no others.
	Epochs int `json:"epochs"`
	// BatchSize is in sentences.
	BatchSize int `json:"batch_size"`
	// LearningRate is the encoder's peak rate, and HeadRate the tagging layer's.
	LearningRate float64 `json:"lr"`
	HeadRate     float64 `json:"head_lr"`
	// WeightDecay applies to matrices other than the embedding tables.
	WeightDecay float64 `json:"weight_decay"`
	// FreezeLayers keeps the embeddings and that many of the lowest layers as they are.
	FreezeLayers int    `json:"freeze_layers"`
	Seed         uint64 `json:"seed"`
}

// MultiView are the hyper-parameters of training with sources.
type MultiView struct {
	// Mu is the chance that a step takes a labelled batch.
	Mu float64 `json:"mu"`
	// The weights of CE(p_S), CE(p_T) and the consensus in a labelled batch.
	LambdaSource    float64               `json:"lambda_source"`
	LambdaTarget    float64               `json:"lambda_target"`
	LambdaConsensus float64               `json:"lambda_consensus"`
	Consensus       aggregation.Consensus `json:"consensus"`
	AggregatorRate  float64               `json:"aggregator_lr"`
	// AggregatorWarmup is the share of the steps in which gold labels alone train the aggregator.
	AggregatorWarmup float64 `json:"aggregator_warmup"`
	// RefineSteps follow the last pass over the unlabelled sentences. They train on gold labels
	// alone, so that the target unlearns the mistakes that all its sources share.
	RefineSteps int `json:"refine_steps"`
}
