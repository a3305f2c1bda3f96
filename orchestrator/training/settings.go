// Package training is the one training loop: it plans the batches, builds the graph of a
// step, and runs it.
package training

import (
	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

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
	// AggregatorEntropy weighs, in a labelled batch, a reward for attention that stays spread over the sources.
	AggregatorEntropy float64 `json:"aggregator_entropy"`
	// RefineSteps follow the last pass over the unlabelled sentences. They train on gold labels
	// alone, so that the target unlearns the mistakes that all its sources share.
	RefineSteps int `json:"refine_steps"`
}

// narrowestInt8 is the hidden size below which int8 saves too little to be the default.
const narrowestInt8 = 256

// ChoosePrecision returns the precision to train in: int8 where the device has kernels for
// it and nothing else is asked for, and otherwise float32.
func ChoosePrecision(asked graphs.Precision, config encoder.Config, options runtime.Options) graphs.Precision {
	free := asked == "" || asked == graphs.AutoPrecision
	if options.Target().Kernels && (asked == graphs.INT8 || free && config.Hidden >= narrowestInt8) {
		return graphs.INT8
	}
	return graphs.FP32
}
