package orchestrator

import (
	"context"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/card"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Training is what [Finetune] and [Transfer] share.
type Training struct {
	settings.Learning
	Task corpus.Task
	// Dev, if its Path is set, chooses the best epoch. Test is scored at the end.
	Dev, Test corpus.File
	// InMemory has sentences to use besides those of the files.
	InMemory Sentences
	// Labels declares the target's labels. Without it they follow from the labelled sentences.
	Labels []string
	// Language, if set, is the code that the model card gives, such as gl.
	Language string
	// Out is the model folder to make. It must be new or empty, or hold this same job, which then continues.
	Out string
	// DryRun stops after the checks, with a result that has only an Estimate. It writes neither Out nor the store.
	DryRun bool
}

// Finetune trains a tagger or parser on labelled sentences alone: a source model, or a baseline.
type Finetune struct {
	Training
	Train []corpus.File
}

// NewFinetune returns a job with the default settings.
func NewFinetune(task corpus.Task) Finetune {
	job := Finetune{Training: Training{Task: task, Learning: settings.Defaults().Learning}}
	job.Settings.WeightDecay = 0.01
	return job
}

// Run trains the model, writes its folder, and returns its scores.
func (f Finetune) Run(ctx context.Context) (*Result, error) {
	problems := f.problems()
	problems.Require(len(f.Train)+len(f.InMemory.Labeled) > 0, "--train is needed")
	if err := problems.Err(); err != nil {
		return nil, err
	}
	o := f.order(recipe.Finetune, settings.Defaults().Teaching)
	o.method, o.inputs.Labeled, o.defaults.Learning = recipe.SourceMaking(), f.Train, NewFinetune(f.Task).Learning
	o.given.Folds, o.defaults.Folds = 0, 0
	return o.carryOut(ctx)
}

func (t Training) problems(more ...any) settings.Problems {
	p := t.commonProblems(more...)
	p.Add("--task", checkTask(t.Task))
	return p
}

// commonProblems are also those of a job that has no task.
func (t Training) commonProblems(more ...any) settings.Problems {
	p := settings.Check(t.Options, append(more, &t.Learning)...)
	p.Add("--language", card.CheckLanguage(t.Language))
	p.Require(t.Out != "", "--out is needed")
	p.Require(t.Engine != settings.ORTTraining || t.Precision != graphs.INT8,
		"--engine ort-training can't train in int8; leave out --precision, or use --engine session")
	return p
}
