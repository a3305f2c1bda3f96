package method

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

func init() {
	methods["self-training"] = bootstrapping(1, func(said [][]corpus.Prediction, share int) [][]training.PseudoLabeled {
		return [][]training.PseudoLabeled{mostConfident(said[0], share)}
	})
	methods["tri-training"] = bootstrapping(3, func(said [][]corpus.Prediction, _ int) [][]training.PseudoLabeled {
		return [][]training.PseudoLabeled{agreedBy(said[1], said[2]), agreedBy(said[0], said[2]), agreedBy(said[0], said[1])}
	})
}

// picker returns what each learner gains, from what each has said. share grows with the rounds, and never reaches all the sentences.
type picker func(said [][]corpus.Prediction, share int) [][]training.PseudoLabeled

// bootstrapping starts each learner as umm does. In each round they label the text, and train for one more epoch.
func bootstrapping(learners int, pick picker) Method {
	stages := func(spec Spec) (stages []training.Stage) {
		rounds, text := spec.Settings.Rounds, spec.Data.Unlabeled
		for round := range rounds + 1 {
			share := len(text) * round / (rounds + 1)
			for learner := range learners {
				stage := unified(spec, learner)
				stage.Name, stage.Expected = fmt.Sprintf("round %d of %d, model %d", round, rounds, learner+1), spec.expectGain(learners, share)
				if round > 0 {
					stage.Start, stage.Epochs, stage.EpochsBefore = nil, 1, stage.Epochs+round-1
				}
				if round > 0 && learner == 0 {
					stage.Choose, stage.LearnersRead = relabel(spec, pick, share), slices.Repeat(text, learners)
				}
				stages = append(stages, stage)
			}
		}
		return stages[:len(stages)-learners+1] // the first learner is the result, so the last round needs no other
	}
	return Method{
		Labeled: Optional, Unlabeled: Required, SourceCorpora: Required, Stages: stages,
		Scopes: []settings.Scope{settings.Training, settings.Refining, settings.Bootstrapping},
	}
}

func relabel(spec Spec, pick picker, share int) func(context.Context, []*encoder.Encoder) (training.Lesson, error) {
	return func(ctx context.Context, learners []*encoder.Encoder) (training.Lesson, error) {
		var said [][]corpus.Prediction
		for _, learner := range learners {
			read, err := spec.Read(ctx, network.Network{Head: spec.Head(), Target: learner}, spec.Data.Unlabeled, "labelling")
			if err != nil {
				return training.Lesson{}, err
			}
			said = append(said, read.Target)
		}
		return training.Lesson{Gained: pick(said, share)}, nil
	}
}

// mostConfident ranks sentences by their words' mean confidence.
func mostConfident(predictions []corpus.Prediction, count int) []training.PseudoLabeled {
	ranked, means := pseudoLabels(predictions), make([]float32, len(predictions))
	for index, prediction := range predictions {
		for _, confidence := range prediction.Confidences {
			means[index] += confidence / float32(len(prediction.Confidences))
		}
	}
	slices.SortStableFunc(ranked, func(a, b training.PseudoLabeled) int { return cmp.Compare(means[b.Sentence], means[a.Sentence]) })
	return ranked[:count]
}

// agreedBy returns the sentences on whose every word two models agree.
func agreedBy(a, b []corpus.Prediction) []training.PseudoLabeled {
	return slices.DeleteFunc(pseudoLabels(a), func(first training.PseudoLabeled) bool {
		return !agree(a[first.Sentence], b[first.Sentence])
	})
}
