package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/card"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/internal/language"
	"github.com/polyview/polyview/orchestrator/internal/price"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Adapt has an encoder learn a language from raw text, as [Transfer] does where no encoder knows it.
// It reads Encoder, Effort, AdaptSteps, MaxUnlabeled and the settings of the machine.
type Adapt struct {
	settings.All
	Unlabeled []corpus.File
	Splitter  Splitter
	// Language, if set, is the code that the model card gives, such as wo.
	Language string
	// Out is the folder to make. It must be new or empty. Until the end, the training's state is in the store.
	Out    string
	DryRun bool
}

// NewAdapt returns a job with the default settings.
func NewAdapt() Adapt { return Adapt{All: settings.Defaults()} }

// Run trains the encoder unless the store has it, and makes the folder, whole or not at all. After a dry run it has written nothing.
func (a Adapt) Run(ctx context.Context) (_ *Estimate, err error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	out, err := folder.Vacant(a.Out)
	if err != nil {
		return nil, err
	}
	stage, err := a.prepare(ctx)
	if err != nil {
		return nil, err
	}
	estimate, err := price.Language(ctx, stage)
	if err != nil {
		return nil, err
	}
	if estimate.OutBytes, err = stage.Base.WeightBytes(); err != nil {
		return nil, err
	}
	stage.Host.Say("%s", stage.Recipe.Describe(stage.Base.Name))
	if err := estimate.CheckRoom(stage.Host, folder.Out(out)); err != nil || a.DryRun {
		return estimate, err
	}
	stage.Host.Say("%v", estimate)
	learnt, err := stage.Learn(ctx)
	if err != nil {
		return nil, err
	}
	err = folder.Make(out, func(dir string) error { return a.write(ctx, dir, learnt) })
	if err == nil {
		stage.Host.Say("the encoder is in %s", a.Out)
	}
	return estimate, errors.Join(err, learnt.Close())
}

// Validate returns a [UsageError] if the settings are wrong. It reads no file.
func (a Adapt) Validate() error {
	p := Training{Learning: a.Learning, Language: a.Language, Out: a.Out}.commonProblems(&a.Teaching)
	p.Require(len(a.Unlabeled) > 0, "--unlabeled is needed")
	p.Require(a.AdaptSteps != 0, "--adapt-steps must be at least 1")
	return p.Err()
}

func (a Adapt) prepare(ctx context.Context) (language.Stage, error) {
	settings.Of(&a.All).FillEmpty()
	in, err := inputs.ReadText(ctx, dataset.Reader{Unlabeled: a.Unlabeled, Splitter: a.Splitter}, a.All)
	if err != nil {
		return language.Stage{}, err
	}
	if words := dataset.WordCount(in.Data.Unlabeled); words < recipe.FewestWords && a.AdaptSteps == settings.Auto {
		return language.Stage{}, fmt.Errorf("%d words are too few to learn a language from, and %d would be enough; give more text, or set --adapt-steps to train all the same", words, recipe.FewestWords)
	}
	base, err := start.OpenEncoder(ctx, in.Host, cmp.Or(a.Encoder, recipe.Small.Name))
	if err != nil {
		return language.Stage{}, err
	}
	stage := language.Stage{Inputs: in, Recipe: recipe.LanguageFor(a.Teaching, base.Config.Layers), Base: base, SaveEvery: a.SaveEvery}
	return stage, errors.Join(base.CheckMaskedHead(), in.CheckEncoder(base, a.MaxUnknown))
}

func (a Adapt) write(ctx context.Context, dir string, learnt *language.Learnt) error {
	weights, err := learnt.Model.MaskedWeights()
	if err != nil {
		return err
	}
	shared := learnt.Shared()
	base := cardEntry(ctx, cmp.Or(folder.OriginOf(learnt.Base).Name, localModel), learnt.Base)
	content, err := card.Card{Language: a.Language, Start: []card.Model{base}, Adapted: &shared}.Markdown()
	if err != nil {
		return err
	}
	return errors.Join(learnt.Base.Save(dir, task.MaskedWords, weights, nil, nil), shared.Write(dir), checkpoint.WriteFile(filepath.Join(dir, folder.CardFile), content), ctx.Err())
}
