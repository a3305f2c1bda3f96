// Package settings is the one table of settings. Flags, plans, validation, a run's identity and its report all read it.
//
// A row is a field with these tags:
//
//	json     its name; the flag has dashes for underscores
//	default  its value in a new job, if that is not zero
//	auto     the default stands for "the job chooses", in this way, and can't be typed
//	range    its least and greatest value, or only the least
//	oneof    the values that it may have
//	affects  the [Scope] in which it changes the result; without one, it changes none or counts by content
//	help     its flag's text, in which the first word in capitals stands for the value
package settings

import (
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
)

// All has every setting.
type All struct {
	Learning
	Teaching
}

// Options are common to all jobs. The zero value is right for most uses.
type Options struct {
	Device    string           `json:"device" default:"auto" help:"auto, cpu, cuda or cuda:N"`
	Threads   int              `json:"threads" auto:"all cores" range:"1,1024" help:"run models on N threads"`
	Precision graphs.Precision `json:"precision" default:"auto" oneof:"auto,fp32,fp16,int8" affects:"any" help:"auto, fp32, fp16 or int8; auto goes below fp32 where that holds"`
	Decode    task.Decoding    `json:"decode" default:"viterbi" oneof:"viterbi,argmax" affects:"any" help:"viterbi gives valid tag sequences; argmax takes each word's likeliest tag"`
	Store     string           `json:"store" auto:"polyview/store in the user's cache" help:"keep soft labels in DIR"`

	// Notify, if set, receives messages for the user.
	Notify func(message string) `json:"-"`
	// Progress, if set, hears how far each long stage has come.
	Progress func(Progress) `json:"-"`
}

// Learning are the settings of any training.
type Learning struct {
	Options
	Encoder    string        `json:"encoder" auto:"by --effort; for finetune, FacebookAI/xlm-roberta-base" help:"the pretrained MODEL whose architecture and tokenizer the result has"`
	Start      string        `json:"start" auto:"auto; for a baseline, encoder" affects:"training" help:"start from the sources' weights (auto), from the bare encoder as in the paper (encoder), or from an earlier MODEL"`
	Engine     Engine        `json:"engine" default:"session" oneof:"session,ort-training" affects:"training" help:"session, or ort-training for ONNX Runtime's training API"`
	SaveEvery  time.Duration `json:"save_every" default:"5m" range:"0" help:"save the training state every DURATION; with 0, only on a signal"`
	MaxUnknown float64       `json:"max_unknown" default:"0.2" range:"0,1" help:"stop if the encoder can't read more than this SHARE of the words"`
	Settings   Steps
}

// Steps are the hyper-parameters that all training shares.
type Steps struct {
	Epochs       int     `json:"epochs" auto:"for as long as the model learns; with --start encoder, 3 or more" range:"1,10000" affects:"training" help:"make exactly N passes over the text"`
	BatchSize    int     `json:"batch_size" default:"16" range:"1" affects:"training" help:"N sentences a step"`
	LearningRate float64 `json:"lr" auto:"by the size of the encoder" range:"0" affects:"training" help:"the encoder's peak learning RATE"`
	HeadRate     float64 `json:"head_lr" default:"1e-3" range:"0" affects:"training" help:"the head's peak learning RATE"`
	WeightDecay  float64 `json:"weight_decay" range:"0" affects:"training" help:"AdamW's weight DECAY, on matrices other than the embedding tables"`
	FreezeLayers int     `json:"freeze_layers" default:"-1" auto:"a third of them, where they have little to learn" range:"0" affects:"training" help:"keep the embeddings and the lowest N layers as they are"`
	FirstPieces  bool    `json:"first_pieces" affects:"training" help:"teach a tagger only each word's first piece, as in the paper; transformers' pipeline needs the others too"`
	Seed         uint64  `json:"seed" default:"1" affects:"training" help:"seed all randomness with N"`
}

// Teaching are the settings of training with more than the labelled sentences.
type Teaching struct {
	Effort          string `json:"effort" default:"standard" oneof:"quick,standard,best" affects:"consensus" help:"the LEVEL of work: quick keeps the sources' encoder; standard also tries XLM-R base, and best XLM-R large"`
	AdaptSteps      int    `json:"adapt_steps" default:"-1" auto:"by --effort, if the encoder does not know the language" range:"0,1000000" affects:"consensus" help:"first train the encoder on masked words of the text for N steps; 0 for none"`
	MaxUnlabeled    int    `json:"max_unlabeled" default:"-1" auto:"20,000" range:"0" affects:"consensus" help:"read a sample of N unlabelled sentences; 0 for all"`
	SharedAttention bool   `json:"shared_attention" affects:"attention" help:"use one attention matrix for all sources"`
	Rounds          int    `json:"rounds" default:"3" range:"1,100" affects:"bootstrapping" help:"label the text anew N times in self-training and tri-training"`
	Folds           int    `json:"folds" default:"3" oneof:"0,2,3,4,5,10" help:"find the expected score by N folds of the labelled sentences; 0 for none"`
	KeepApostrophes bool   `json:"keep_apostrophes" default:"true" affects:"refining" help:"in raw text, keep a first apostrophe that the text shows to be a letter, as in 'yan"`
	MultiView       MultiView
}

// MultiView are the hyper-parameters of training with sources.
type MultiView struct {
	Mu                float64               `json:"mu" default:"0.2" range:"0,0.99" affects:"consensus" help:"the CHANCE that a step takes a labelled batch"`
	LambdaSource      float64               `json:"lambda_source" default:"1" range:"0" affects:"consensus" help:"the WEIGHT of the aggregated view's cross-entropy"`
	LambdaTarget      float64               `json:"lambda_target" default:"1" range:"0" affects:"consensus" help:"the WEIGHT of the target view's cross-entropy"`
	LambdaConsensus   float64               `json:"lambda_consensus" default:"1" range:"0" affects:"consensus" help:"the WEIGHT of the consensus in a labelled batch"`
	Consensus         aggregation.Consensus `json:"consensus" default:"kl" oneof:"kl,mse,cosine,js,none" affects:"consensus" help:"kl, mse, cosine, js or none"`
	AggregatorRate    float64               `json:"aggregator_lr" auto:"by method and encoder" range:"0" affects:"aggregator" help:"the aggregator's peak learning RATE"`
	AggregatorWarmup  float64               `json:"aggregator_warmup" default:"1" range:"0,1" affects:"aggregator" help:"the SHARE of steps in which gold labels alone train the aggregator"`
	AggregatorEntropy float64               `json:"aggregator_entropy" default:"0.1" range:"0" affects:"attention" help:"the WEIGHT of a reward for spreading attention over the sources; 0 is the paper's method"`
	RefineSteps       int                   `json:"refine_steps" default:"-1" auto:"twice as many as it takes to fit them; with --start encoder, 60" range:"0,1000000" affects:"refining" help:"end with N steps on gold labels alone; 0 is the paper's method"`
	Ending            string                `json:"ending" auto:"mean; with --start encoder, last" oneof:"mean,last" affects:"refining" help:"keep the mean of the weights over the refining steps, or the last"`
}

// Auto leaves FreezeLayers, AdaptSteps, MaxUnlabeled or RefineSteps to the job. For other settings zero does.
const Auto = -1

// The values of Effort. NoEffort is that of a run which began before there were efforts: it takes the paper's course from its start.
const Quick, Standard, Best, NoEffort = "quick", "standard", "best", "none"

// The values of Ending.
const MeanEnding, LastEnding = "mean", "last"

// The values of Start, besides a model.
const StartAuto, StartEncoder = "auto", "encoder"

// Scope is a part of a method. A setting changes the results of the methods that have its scope.
type Scope string

// The scopes.
const (
	Any           Scope = "any"
	Training      Scope = "training"
	Refining      Scope = "refining"
	Consensus     Scope = "consensus"
	Aggregator    Scope = "aggregator"
	Attention     Scope = "attention"
	Bootstrapping Scope = "bootstrapping"
)

// Engine says what takes the training steps. Both run the same graph.
type Engine string

// The engines.
const (
	Session     Engine = "session"      // ordinary sessions of the current ONNX Runtime
	ORTTraining Engine = "ort-training" // the training API, whose last release was 1.19.2
)

// Progress is the state of one stage of a job.
type Progress struct {
	Stage, Unit string
	// Total is negative if it is unknown.
	Done, Total int64
}
