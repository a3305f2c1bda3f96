package price

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/cutter"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/training"
)

// learner is a model that the job trains, with the work that is expected of it.
type learner struct {
	Job
	start.Start
	work   training.LearnerWork
	frozen int
	// hasFolds is set if copies of it are trained while it waits.
	hasFolds bool
}

func (j Job) learners(work training.Work) (all []learner) {
	for i, one := range work.Learners {
		hasFolds := slices.ContainsFunc(j.Recipe.Stages, func(stage recipe.Stage) bool { return stage.Learner == i && stage.Fold.Of > 0 })
		all = append(all, learner{j, j.StartOf(i), one, j.Recipe.Learners[i].Settings.FreezeLayers, hasFolds})
	}
	return all
}

// addCutters adds their steps, if the job will try any.
func (j Job) addCutters(ctx context.Context, clock host.Clock, e *Estimate) error {
	if !j.MayCut {
		return nil
	}
	work, frozen, err := cutter.Learner{Inputs: j.Inputs, Settings: j.Recipe.Learners[0].Settings}.Work(j.Student.Encoder)
	if err != nil {
		return err
	}
	taken, _, err := learner{Job: j, Start: j.Student, work: work, frozen: frozen}.time(ctx, clock)
	e.Steps, e.Training = e.Steps+work.Steps, e.Training+taken
	return err
}

func (l learner) weightBytes() int64 { return floatBytes * elements(l.Encoder.Config.Shapes()) }

func (l learner) tableBytes() int64 {
	return floatBytes * int64(l.Encoder.Config.Vocabulary*l.Encoder.Config.Hidden)
}

// isBlended reports whether its first weights are made of several models'.
func (l learner) isBlended() bool {
	return len(l.Sources()) > 1 || l.Kind.IsTrained() && (l.Language != nil || l.Adapted != nil)
}

// storedBytes are the weights that stay in their files.
func (l learner) storedBytes() int64 {
	if l.frozen == 0 || l.isBlended() || l.TrainedOn.Device.CUDA {
		return 0
	}
	return l.tableBytes() + floatBytes*int64(training.TrainedWeights(l.Encoder.Config, 0)) - l.trainedBytes()
}

// storedLayerBytes are those of them that a pass in float32 loads.
func (l learner) storedLayerBytes() int64 { return max(l.storedBytes()-l.tableBytes(), 0) }

// trainedBytes are those of the dense layers that are not frozen.
func (l learner) trainedBytes() int64 {
	return floatBytes * int64(training.TrainedWeights(l.Encoder.Config, l.frozen))
}

// foldBytes are a fold's own copy of the weights that are not frozen.
func (l learner) foldBytes() int64 {
	switch {
	case !l.hasFolds:
		return 0
	case l.frozen == 0:
		return l.weightBytes()
	default:
		return l.trainedBytes()
	}
}

// time returns that of its steps, and of its reading of other sentences.
func (l learner) time(ctx context.Context, clock host.Clock) (steps, reading time.Duration, err error) {
	config := l.Encoder.Config
	trainedShare := 1 - float64(l.frozen)/float64(config.Layers)
	inTrained := trainedLayerCost*float64(l.work.Pieces) + updateCost*float64(l.work.Steps)
	work := trainedShare*inTrained + (1-trainedShare)*float64(l.work.Pieces-l.work.Remembered)
	steps, stepsErr := clock.Forward(ctx, config, l.TrainedIn(config), int(work)+l.pieces(l.work.ReadsFast))
	reading, err = clock.Forward(ctx, config, graphs.FP32, l.pieces(l.work.Reads))
	return steps, reading, errors.Join(stepsErr, err)
}

func (l learner) pieces(sentences []corpus.Sentence) (count int) {
	for _, sentence := range sentences {
		count += l.Encoder.Encode(sentence.Words).Pieces()
	}
	return count
}
