package method

import (
	"context"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

func init() {
	methods["sub"] = multiView(aggregation.Sub, settings.Aggregator, settings.Attention)
	methods["sent"] = multiView(aggregation.Sent, settings.Aggregator, settings.Attention)
	methods["lang"] = multiView(aggregation.Lang, settings.Aggregator)
	methods["soft-avg"] = multiView(aggregation.Uniform)
}

// multiView is the paper's method (§2.4): both views learn together, and gold labels have the last word.
func multiView(level aggregation.Level, scopes ...settings.Scope) Method {
	return Method{
		Sources: Required, Labeled: Optional, Unlabeled: Optional, Level: level,
		Scopes: append(scopes, settings.Training, settings.Refining, settings.Consensus),
		Stages: func(spec Spec) []training.Stage { return []training.Stage{teaching(spec)} },
	}
}

func teaching(spec Spec) training.Stage {
	stage := spec.firstStage(0)
	stage.Sources = spec.NewView()
	for index := range spec.Data.Unlabeled {
		stage.Expected.Taught = append(stage.Expected.Taught, index)
	}
	stage.Choose = func(context.Context, []*encoder.Encoder) (training.Lesson, error) { return stage.Expected, nil }
	return stage
}
