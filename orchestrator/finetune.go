package orchestrator

import (
	"context"
	"math"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/training"
)

// Training is what [Finetune] and [Transfer] share.
type Training struct {
	Options
	Task corpus.Task
	// Encoder is a folder or a Hugging Face name.
	Encoder string
	// Dev, if its Path is set, chooses the best epoch. Test is scored at the end.
	Dev, Test corpus.File
	// Labels declares the target's labels. Without it they follow from the labelled sentences.
	Labels []string
	// Out is the model folder to make. It must be new or empty, or hold this same job, which then continues.
	Out string
	// SaveEvery is the time between two saves of the training state. With zero it is saved only when the context ends.
	SaveEvery time.Duration
	// MaxUnknown is the largest share of the words that the encoder may be unable to read; zero means 0.2.
	MaxUnknown float64
	// DryRun stops after the checks, with a result that has only an Estimate. It writes neither Out nor the store.
	DryRun bool
	// Engine takes the steps; empty means the default, training.Session.
	Engine training.Engine
	// Settings with Epochs or LearningRate at zero suit those to the data and the encoder.
	Settings training.Settings
}

// Finetune trains a tagger on labelled sentences alone: a source model, or a baseline.
type Finetune struct {
	Training
	Train []corpus.File
}

// Run trains the model, writes its folder, and returns its scores.
func (f Finetune) Run(ctx context.Context) (*Result, error) {
	var c checks
	f.check(&c)
	c.require(len(f.Train) > 0, "--train is needed")
	if err := c.err(); err != nil {
		return nil, err
	}
	return Transfer{Training: f.Training, Method: FinetuneOnly, Labeled: f.Train}.run(ctx)
}

func (t Training) check(c *checks) {
	t.Options.check(c)
	t.checkEngine(c)
	s := t.Settings
	oneOf(c, "--task", t.Task, corpus.NER, corpus.POS, corpus.Dep)
	c.require(t.Out != "", "--out is needed")
	c.require(t.Encoder != "", "--encoder must name a model")
	c.require(s.Epochs >= 0 && s.Epochs <= 10_000, "--epochs must be from 1 to 10000")
	c.require(s.BatchSize > 0, "--batch-size must be at least 1")
	c.require(s.FreezeLayers >= 0, "--freeze-layers must not be negative")
	c.require(t.SaveEvery >= 0, "--save-every must not be negative")
	c.require(t.MaxUnknown >= 0 && t.MaxUnknown <= 1, "--max-unknown must be a share from 0 to 1")
	requireAmount(c, "--lr", s.LearningRate)
	requireAmount(c, "--head-lr", s.HeadRate)
	requireAmount(c, "--weight-decay", s.WeightDecay)
}

func requireAmount(c *checks, flag string, amount float64) {
	c.require(amount >= 0 && !math.IsInf(amount, 1), "%s must be a number that is not negative", flag)
}
