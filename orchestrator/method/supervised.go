package method

import (
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// Finetune trains on the labelled sentences alone.
const Finetune Name = "finetune"

func init() {
	methods[Finetune] = Method{
		Labeled: Required, Scopes: []settings.Scope{settings.Training},
		Stages: func(spec Spec) []training.Stage { return []training.Stage{spec.firstStage(0)} },
	}
	methods["umm"] = Method{
		Labeled: Optional, SourceCorpora: Required, Scopes: []settings.Scope{settings.Training, settings.Refining},
		Stages: func(spec Spec) []training.Stage { return []training.Stage{unified(spec, 0)} },
	}
}

// unified trains a new learner on the labelled sentences of the target and of all the sources.
func unified(spec Spec, learner int) training.Stage {
	stage := spec.firstStage(learner)
	stage.Borrowed = spec.Data.Pooled()
	return stage
}
