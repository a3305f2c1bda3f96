package method

import (
	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

func init() {
	for name, method := range map[Name]Method{
		"sub":  multiView(aggregation.Sub, settings.Aggregator, settings.Attention),
		"sent": multiView(aggregation.Sent, settings.Aggregator, settings.Attention),
		"lang": multiView(aggregation.Lang, settings.Aggregator),
	} {
		method.Start = settings.StartAuto
		methods[name] = method
	}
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
