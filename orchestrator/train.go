package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

func (r *transferRun) openEncoder(ctx context.Context) (err error) {
	if r.encoder, err = r.open(ctx, r.Encoder); err != nil {
		return err
	}
	config := r.encoder.Config
	if r.Settings.FreezeLayers > config.Layers {
		return UsageError(fmt.Sprintf("--freeze-layers is %d, but %s has %d layers", r.Settings.FreezeLayers, r.Encoder, config.Layers))
	}
	r.notify("encoder %s: %s", r.Encoder, r.data.unknownWords(r.encoder))
	perEpoch := len(r.data.unlabeled)
	if perEpoch == 0 {
		perEpoch = len(r.data.labeled)
	}
	r.Settings = settle(r.Settings, config, perEpoch)
	return r.encoder.CheckEncoder()
}

func (d *dataset) unknownWords(model *checkpoint.Checkpoint) string {
	share := model.Tokenizer.UnknownShare(wordsOf(slices.Concat(d.labeled, d.unlabeled, d.dev, d.test)))
	return fmt.Sprintf("%.1f%% unknown words", 100*share)
}

// train gives the network its target view.
func (r *transferRun) train(ctx context.Context) (err error) {
	weights, err := r.encoder.EncoderWeights()
	if err != nil {
		return err
	}
	maps.Copy(weights, r.network.Head.New(r.encoder.Config.Hidden, len(r.labels), r.Settings.Seed))
	r.network.Target = &encoder.Encoder{Config: r.encoder.Config, Weights: weights}

	examples := examplesOf(slices.Concat(r.data.labeled, r.data.unlabeled), r.encoder)
	for i, labeled := range r.data.labeled {
		examples[i].Heads = labeled.Heads
		for _, tag := range labeled.Tags {
			examples[i].Gold = append(examples[i].Gold, slices.Index(r.labels, tag))
		}
	}
	examples = training.Divide(examples)
	steps := training.Plan(examples, r.Settings, r.MultiView)
	r.result.Steps, r.result.KeptStep = len(steps), len(steps)
	r.precision = training.ChoosePrecision(r.askedPrecision(), r.encoder.Config, r.runtime())
	r.notify("training in %s: %d epochs, %d steps, learning rate %.3g", r.precision, r.Settings.Epochs, len(steps), r.Settings.LearningRate)

	log, err := os.Create(r.out.path(logFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	lines, advance := json.NewEncoder(log), r.stage("training", "steps", len(steps))
	chooser := epochChooser{run: r}
	run := training.Run{
		Network: r.network, Examples: examples, Steps: steps, Settings: r.Settings, MultiView: r.MultiView,
		Runtime: r.runtime(), Precision: r.precision,
		AfterStep: func(record training.Record, fetch func() error) error {
			advance(1)
			if err := lines.Encode(record); err != nil {
				return err
			}
			return chooser.consider(ctx, record, fetch)
		},
	}
	if err := run.Train(ctx); err != nil {
		return err
	}
	chooser.restore()
	return nil
}

// devInterval is the fewest steps between two scorings of the development set. An epoch
// of fifty sentences is over in four steps, and scoring each would take longer than training.
const devInterval = 30

// epochChooser keeps the weights of the epoch whose target view does best on the development set.
type epochChooser struct {
	run      *transferRun
	scoredAt int
	best     float64
	kept     graphs.Tensors // nil if the current weights are the best
}

func (c *epochChooser) consider(ctx context.Context, record training.Record, fetch func() error) error {
	r, last := c.run, record.Step == c.run.result.Steps
	if len(r.data.dev) == 0 || !record.EndsEpoch || record.Step < c.scoredAt+devInterval && !last {
		return nil
	}
	c.scoredAt = record.Step
	if err := fetch(); err != nil {
		return err
	}
	scored, err := r.scoreViews(ctx, r.data.dev, func(int) {})
	if err != nil {
		return err
	}
	r.result.Dev = append(r.result.Dev, EpochScores{Step: record.Step, Epoch: record.Epoch, Target: scored.target, Aggregated: scored.aggregated})
	r.notify("step %d: %s on the development set", record.Step, headline(scored.target))
	if scored.target.Headline() < c.best {
		return nil
	}
	c.best, c.kept, r.result.KeptStep = scored.target.Headline(), nil, record.Step
	if !last {
		c.kept = graphs.Tensors{}
		for name, tensor := range trainedWeights(r.network) {
			c.kept[name] = tensor.Clone()
		}
	}
	return nil
}

func (c *epochChooser) restore() {
	if c.kept == nil {
		return
	}
	for name, tensor := range trainedWeights(c.run.network) {
		copy(tensor.Bytes, c.kept[name].Bytes)
	}
	c.run.notify("keeping the weights of step %d, the best on the development set", c.run.result.KeptStep)
}

func trainedWeights(n network.Network) graphs.Tensors {
	weights := maps.Clone(n.Target.Weights)
	if n.Sources != nil {
		maps.Copy(weights, n.Sources.Weights)
	}
	return weights
}

func headline(scores *eval.Scores) string {
	return fmt.Sprintf("%.2f %s", scores.Headline(), measureName(scores.Task))
}
