package training

import (
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// Run is one training of a network, whose weights it changes in place.
type Run struct {
	Network   network.Network
	Examples  []network.Example
	Steps     []Step
	Settings  settings.Steps
	MultiView settings.MultiView
	Runtime   runtime.Options
	Engine    settings.Engine
	// Precision is that of the encoder's dense layers.
	Precision graphs.Precision
	// Continued, if set, are a tagger's labels, which it then learns for a word's later pieces too.
	Continued []string

	// AfterStep, if set, hears of each step.
	AfterStep func(Record) error
	// AfterEpoch, if set, says whether the weights are the best so far. To read them, or to say yes, it
	// must call fetch. It hears again of an epoch at whose end the run resumes.
	AfterEpoch func(record Record, fetch func() error) (best bool, err error)

	// Save, if set, gets the state every SaveEvery, and when the context ends the run.
	Save      func(*State) error
	SaveEvery time.Duration
	// SaveAtEnd asks for the last step's state too.
	SaveAtEnd bool
	// Resume, if set, is a state that the same run saved. It is closed once it has been copied.
	Resume *State
}

// Record describes a finished step.
type Record struct {
	// Step and Epoch count from 1.
	Step  int `json:"step"`
	Epoch int `json:"epoch"`
	// Loss is per word.
	Loss     float64 `json:"loss"`
	Labeled  bool    `json:"labeled"`
	Refining bool    `json:"refining,omitempty"`
	Rate     float64 `json:"lr"`
	Pieces   int     `json:"pieces"`
	// EndsEpoch is also set for the last refining step.
	EndsEpoch bool `json:"-"`
}

func (r Run) terms(step int) aggregation.Terms {
	m := r.MultiView
	terms := aggregation.Terms{Consensus: 1}
	if r.Steps[step].Labeled {
		terms = aggregation.Terms{Source: m.LambdaSource, Target: m.LambdaTarget, Consensus: m.LambdaConsensus, Entropy: m.AggregatorEntropy}
	}
	if r.Steps[step].Refining {
		terms.Consensus, terms.Open = 0, m.LambdaConsensus
	}
	terms.ConsensusTrainsAggregator = float64(step) >= m.AggregatorWarmup*float64(len(r.Steps))
	return terms
}

func (l *loop) record(step int, loss float64) Record {
	r, share := l.Run, l.shares[step]
	planned := r.Steps[step]
	record := Record{
		Step: step + 1, Epoch: planned.Epoch, Labeled: planned.Labeled, Rate: r.Settings.LearningRate * share,
		Refining: planned.Refining, EndsEpoch: true,
	}
	if step+1 < len(r.Steps) {
		next := r.Steps[step+1]
		record.EndsEpoch = next.Epoch != planned.Epoch || next.Refining != planned.Refining
	}
	words := 0
	for _, index := range planned.Examples {
		words += r.Examples[index].Words
		record.Pieces += r.Examples[index].Pieces.Pieces()
	}
	record.Loss = loss / float64(words)
	return record
}
