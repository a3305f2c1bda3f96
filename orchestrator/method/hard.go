package method

import (
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

func init() {
	for name, level := range map[Name]aggregation.Level{"hard-mean": aggregation.Uniform, "hard-max": aggregation.Max, "hard-vote": aggregation.Vote} {
		methods[name] = hard(func(Spec) int { return 1 }, func(ctx context.Context, spec Spec) ([][]corpus.Prediction, error) {
			combined, err := spec.Combine(ctx, level, spec.Data.Unlabeled)
			return [][]corpus.Prediction{combined}, err
		})
	}
	methods["hard-cat"] = hard(func(spec Spec) int { return len(spec.Sources) }, func(ctx context.Context, spec Spec) ([][]corpus.Prediction, error) {
		return spec.Alone(ctx, spec.Data.Unlabeled)
	})
}

// hard trains on copies of the unlabelled sentences, each with the labels that one teacher gives.
func hard(teachers func(Spec) int, predict func(context.Context, Spec) ([][]corpus.Prediction, error)) Method {
	stages := func(spec Spec) []training.Stage {
		stage := spec.firstStage(0)
		stage.SourcesRead, stage.Expected = spec.Data.Unlabeled, spec.expectGain(1, teachers(spec)*len(spec.Data.Unlabeled))
		stage.Choose = func(ctx context.Context, _ []*encoder.Encoder) (training.Lesson, error) {
			said, err := predict(ctx, spec)
			var gained []training.PseudoLabeled
			for _, predictions := range said {
				gained = append(gained, pseudoLabels(predictions)...)
			}
			return training.Lesson{Gained: [][]training.PseudoLabeled{gained}}, err
		}
		return []training.Stage{stage}
	}
	return Method{Sources: Required, Labeled: Optional, Unlabeled: Required, Scopes: []settings.Scope{settings.Training, settings.Refining}, Stages: stages}
}

// pseudoLabels takes a prediction for each unlabelled sentence.
func pseudoLabels(predictions []corpus.Prediction) []training.PseudoLabeled {
	labeled := make([]training.PseudoLabeled, len(predictions))
	for index, prediction := range predictions {
		labeled[index] = training.PseudoLabeled{Sentence: index, Tags: prediction.Tags, Heads: prediction.Heads}
	}
	return labeled
}

// expectGain stands in for pseudo-labels before there are any. The sentences' words serve as their tags.
func (s Spec) expectGain(learners, count int) training.Lesson {
	gained := make([]training.PseudoLabeled, count)
	for i := range gained {
		index := i % len(s.Data.Unlabeled)
		gained[i] = training.PseudoLabeled{Sentence: index, Tags: s.Data.Unlabeled[index].Words}
	}
	return training.Lesson{Gained: slices.Repeat([][]training.PseudoLabeled{gained}, learners)}
}
