package training

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"reflect"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
)

const (
	// A trial's base gets one part in rehearsalShare of what the first stage learns from besides the labelled sentences.
	rehearsalShare = 4
	// fewestRehearsed steps are worth taking.
	fewestRehearsed = 10
)

// Trial trains models that are thrown away. Its base has seen none of the labelled sentences.
type Trial struct {
	Base   network.Network
	course Course
}

// Trial starts the first learner anew, and gives it a short version of its first stage without the labelled sentences.
func (c Course) Trial(ctx context.Context) (Trial, error) {
	c.Labeled, c.Template.SaveEvery = nil, 0
	stage := c.Stages[0]
	weights, err := stage.Start()
	if err != nil {
		return Trial{}, err
	}
	base := network.Network{Head: c.Template.Network.Head, Target: &encoder.Encoder{Config: c.Encoder.Config, Weights: weights}}
	epochs := cmp.Or(stage.Expected.Epochs, stage.Epochs)
	if epochs*len(c.sentences(stage, stage.Expected))/rehearsalShare < fewestRehearsed*c.Template.Settings.BatchSize {
		return Trial{base, c}, nil
	}
	return Trial{base, c}, c.rehearse(ctx, base, epochs)
}

func (c Course) rehearse(ctx context.Context, base network.Network, epochs int) (err error) {
	stage, lesson := c.Stages[0], Lesson{}
	if stage.Choose != nil {
		lesson, err = stage.Choose(ctx, []*encoder.Encoder{base.Target})
		if err != nil {
			return err
		}
	}
	sentences := c.sentences(stage, lesson)
	rand.New(rand.NewPCG(c.Template.Settings.Seed, 5)).Shuffle(len(sentences), reflect.Swapper(sentences))
	sentences = sentences[:min(len(sentences), epochs*len(sentences)/rehearsalShare)]
	if len(sentences) == 0 {
		return nil
	}
	var soft [][]aggregation.SoftLabels
	if stage.Sources != nil {
		soft, err = c.SoftLabels(ctx, sentences)
		if err != nil {
			return err
		}
	}
	run := c.plan(0, Lesson{Epochs: max(epochs/rehearsalShare, 1)}, sentences, soft)
	base.Sources = stage.Sources
	run.Network, run.AfterStep = base, c.counting("rehearsing", len(run.Steps))
	return run.Train(ctx)
}

// Fit returns a copy of the base after that many steps on some labelled sentences, at that multiple of the rates.
func (t Trial) Fit(ctx context.Context, stage string, labeled []corpus.Sentence, steps int, pace float64) (network.Network, error) {
	c, target := t.course, *t.Base.Target
	c.Labeled, target.Weights = labeled, maps.Clone(target.Weights)
	for name, weight := range target.Weights {
		if name != encoder.PieceTable || c.Template.Settings.FreezeLayers == 0 { // a frozen table is most of the weights, and can be shared
			target.Weights[name] = weight.Clone()
		}
	}
	run := c.plan(0, Lesson{Epochs: EpochsFor(steps, len(labeled), c.Template.Settings.BatchSize)}, labeled, nil)
	run.Steps = run.Steps[:min(steps, len(run.Steps))]
	run.Settings.LearningRate *= pace
	run.Settings.HeadRate *= pace
	run.Network, run.AfterStep = network.Network{Head: t.Base.Head, Target: &target}, c.counting(stage, len(run.Steps))
	return run.Network, run.Train(ctx)
}

func (c Course) counting(stage string, steps int) func(Record) error {
	advance := c.Host.StageFrom(stage, "steps", 0, steps)
	return func(Record) error {
		advance(1)
		return nil
	}
}
