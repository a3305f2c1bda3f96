package training

import (
	"math/rand/v2"
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// Run takes the steps of some stages with one optimizer. It trains a network, whose weights it changes in place.
type Run struct {
	Network   network.Network
	Examples  []network.Example
	Stages    []recipe.Stage
	Steps     []Step
	Settings  settings.Steps
	MultiView settings.MultiView
	Runtime   runtime.Options
	Engine    settings.Engine
	// Precision is that of the encoder's dense layers.
	Precision graphs.Precision
	// Continued, if set, are a tagger's labels, which it then learns for a word's later pieces too.
	Continued []string

	// Vary, if set, makes an example anew for each step, as masking does. The network's table has then been cut down already.
	Vary func(network.Example, *rand.Rand) network.Example

	// AfterStep, if set, hears of each step.
	AfterStep func(Record) error
	// AfterEpoch, if set, says whether the weights are the best so far. To read them, or to say yes, it
	// must call fetch. It hears again of an epoch at whose end the run resumes.
	AfterEpoch func(record Record, fetch func() error) (best bool, err error)

	// Length, if set, hears of the steps done, and returns how many there are to be, or 0 while that is open. To read
	// the weights it must call fetch. It hears again of the step at which the run resumes.
	Length func(done int, fetch func() error) (int, error)

	// Save, if set, gets the state every SaveEvery, and when the context ends the run.
	Save      func(*State) error
	SaveEvery time.Duration
	savedAt   time.Time
	// Resume, if set, is a state that the same run saved. It is closed once it has been copied.
	Resume *State
	// savedPieces, if set, are the sentences as the run read them when it saved that state.
	savedPieces []subword.Sentence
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
	Stage    string  `json:"stage,omitempty"`
	// EndsEpoch is also set for the last step of a stage.
	EndsEpoch bool `json:"-"`
}

func (r Run) terms(step int) aggregation.Terms {
	terms := aggregation.Terms{Target: 1, Consensus: 1} // an unlabelled word has no cross-entropy
	if loss := r.Stages[r.Steps[step].Stage].Loss; loss != nil && r.Steps[step].Labeled {
		terms = loss.Terms
	}
	terms.ConsensusTrainsAggregator = float64(step) >= r.MultiView.AggregatorWarmup*float64(len(r.Steps))
	return terms
}

func (r Run) record(step int, loss float64) Record {
	planned, stage := r.Steps[step], r.Stages[r.Steps[step].Stage]
	record := Record{
		Step: step + 1, Epoch: planned.Epoch, Labeled: planned.Labeled, Rate: r.Settings.LearningRate * r.share(step),
		Stage: stage.Name, Refining: stage.Steps > 0 && stage.Text.Use == "", EndsEpoch: true,
	}
	if step+1 < len(r.Steps) {
		next := r.Steps[step+1]
		record.EndsEpoch = next.Epoch != planned.Epoch || next.Stage != planned.Stage
	}
	words := 0
	for _, index := range planned.Examples {
		words += r.Examples[index].Words
		record.Pieces += r.Examples[index].Pieces.Pieces()
	}
	record.Loss = loss / float64(words)
	return record
}

// batch returns the examples of a step.
func (r Run) batch(step int) []network.Example {
	batch, random := dataset.Pick(r.Examples, r.Steps[step].Examples), rand.New(rand.NewPCG(r.Settings.Seed, uint64(step)))
	for i := 0; i < len(batch) && r.Vary != nil; i++ {
		batch[i] = r.Vary(batch[i], random)
	}
	return batch
}
