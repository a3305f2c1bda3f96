package start

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// student completes a choice with the student's start: the best soup that has a good enough encoder, or else a bare one.
// It returns the encoder that the effort chose, if any.
func (f finder) student(ctx context.Context, choice *Choice) (chosen *checkpoint.Checkpoint, err error) {
	isFree := len(choice.Families) == 0 || f.method.MayAdapt(f.given, dataset.Different(f.Data.Labeled), len(f.Data.Unlabeled))
	triesLanguage := f.method.MayLearnLanguage(f.given, isFree) && len(f.Data.Unlabeled) > 0
	if f.given.Encoder != "" {
		return nil, f.named(ctx, choice, triesLanguage)
	}
	if !isFree {
		if choice.Family = choice.Families[0]; triesLanguage {
			chosen, choice.Knowledge, err = f.baseOf(ctx, choice.Family)
		}
		return chosen, err
	}
	choice.Family, chosen, err = f.byEffort(ctx, choice.Families, triesLanguage && f.mayLearn())
	if err != nil || chosen == nil || !triesLanguage {
		return chosen, err
	}
	speaker, known, err := f.speaker(ctx, chosen)
	if choice.Knowledge = known; speaker != chosen {
		choice.Family = Family{}
	}
	return speaker, err
}

// named is for settings that name the encoder.
func (f finder) named(ctx context.Context, choice *Choice, triesLanguage bool) error {
	encoder, err := f.encoder()
	if err != nil {
		return err
	}
	for _, family := range choice.Families {
		eligible, err := f.isEligible(f.soup(family).Encoder)
		if err != nil {
			return err
		}
		if eligible && len(choice.Sources) == 0 && f.adapted() == nil {
			choice.Family = family
		}
	}
	if triesLanguage {
		_, choice.Knowledge, err = f.speaker(ctx, encoder)
	}
	return err
}

// byEffort returns the best encoder that the machine can have, or a soup that has one like it, or the best soup.
// Beside such a soup it fetches the encoder only if that is to be tried on the language.
func (f finder) byEffort(ctx context.Context, families []Family, isTried bool) (Family, *checkpoint.Checkpoint, error) {
	wanted := f.method.Encoders(f.given)
	for i, encoder := range wanted {
		var like Family
		if at := slices.IndexFunc(families, func(family Family) bool { return isLike(f.soup(family).Encoder, encoder) }); at >= 0 {
			if like = families[at]; !isTried {
				return like, nil, nil
			}
		}
		isLastResort := len(families) == 0 && i == len(wanted)-1
		model, err := f.fetch(ctx, encoder, isLastResort)
		if isLastResort || err != nil && (ctx.Err() != nil || !f.stepsDown) {
			return like, model, err
		}
		if err == nil && len(families) > 0 {
			err = f.checkReads(model)
		}
		if err == nil {
			return like, model, nil
		}
		f.Host.Say("going on without %s: %v", encoder.Name, err)
		if len(like.Sources) > 0 {
			return like, nil, nil
		}
	}
	return families[0], nil, nil
}

// isLike reports whether a model is of XLM-R's kind, by its width and vocabulary, and at least as deep as the encoder.
func isLike(model *checkpoint.Checkpoint, encoder recipe.Encoder) bool {
	const pieces, width = 250_000, 768
	return model.Config.Layers >= encoder.Layers && model.Config.Hidden >= width && model.Tokenizer.Size() >= pieces
}

// fetch checks first what can be known without a download. The job's own checks will say what is wrong with a last resort.
func (f finder) fetch(ctx context.Context, encoder recipe.Encoder, isLastResort bool) (*checkpoint.Checkpoint, error) {
	if err := host.CheckMemory(encoder.MemoryBytes); err != nil && !isLastResort {
		return nil, fmt.Errorf("it needs %s of memory", host.Size(encoder.MemoryBytes))
	}
	f.Host.Say("--effort %s tries %s, a download of %s unless you have it", f.given.Effort, encoder.Name, host.Size(encoder.DownloadBytes))
	return OpenEncoder(ctx, f.Host, encoder.Name)
}

var errUnreadable = errors.New("it can't read the script")

func (f finder) checkReads(model *checkpoint.Checkpoint) error {
	if unknown := f.UnknownShare(model); unknown > f.given.MaxUnknown {
		return fmt.Errorf("%w of %.0f%% of the words", errUnreadable, 100*unknown)
	}
	return nil
}
