package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network/masked"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Knowledge is what the masked loss has shown of the student's encoder.
type Knowledge struct {
	masked.Grasp
	// Learns is set if the encoder is first to learn from the text.
	Learns bool `json:"learns,omitempty"`
}

// Knows reports whether the encoder knows the language as it is.
func (k Knowledge) Knows() bool { return k.Unexplained() < recipe.Known }

// triedSentences give the pieces that an encoder guesses among, and their frequencies.
const triedSentences = 1000

// tryOn measures how well an encoder knows the language, and says so. It returns nil if that can't be told.
func (f finder) tryOn(ctx context.Context, model *checkpoint.Checkpoint) (*Knowledge, error) {
	sentences := slices.Concat(dataset.Pick(f.Data.Unlabeled, f.Data.Drawn(triedSentences, 1)), f.Data.Labeled)
	if model.CheckMaskedHead() != nil || dataset.Different(sentences) < 2 {
		return nil, nil //nolint:nilerr // such an encoder serves as it is
	}
	text, err := masked.Read(model, dataset.Words(sentences[:min(len(sentences), triedSentences)]))
	if err != nil {
		return nil, err
	}
	grasp, err := text.Grasp(ctx, f.Host.Runtime, f.TrainedIn(model.Config))
	if err != nil {
		return nil, err
	}
	known, verdict := &Knowledge{Grasp: grasp}, "has hardly seen"
	if known.Knows() {
		verdict = "knows"
	}
	f.Host.Say("%s %s this language: its masked loss is %.1f, where guessing by frequency has %.1f", model.Name, verdict, grasp.Loss, grasp.Chance)
	return known, nil
}

// mayLearn reports whether the settings and the amount of text allow an encoder to learn the language.
func (f finder) mayLearn() bool {
	return f.given.AdaptSteps > 0 || f.given.AdaptSteps == settings.Auto && dataset.WordCount(f.Data.Unlabeled) >= recipe.FewestWords
}

// speaker returns the encoder that is to know the language: this one, or else the small one if the job is free to choose.
func (f finder) speaker(ctx context.Context, model *checkpoint.Checkpoint) (*checkpoint.Checkpoint, *Knowledge, error) {
	if f.given.AdaptSteps > 0 {
		if err := model.CheckMaskedHead(); err != nil {
			return nil, nil, fmt.Errorf("--adapt-steps: %w", err)
		}
	}
	known, err := f.tryOn(ctx, model)
	if known == nil {
		return model, nil, err
	}
	if !known.Knows() && f.mayLearn() && f.given.Encoder == "" {
		small, theirs, err := f.smallSpeaker(ctx)
		switch {
		case err == nil:
			model, known = small, theirs
		case ctx.Err() != nil || !f.stepsDown && !errors.Is(err, errUnreadable):
			return nil, nil, err
		default:
			f.Host.Say("going on without %s: %v", recipe.Small.Name, err)
		}
	}
	known.Learns = f.mayLearn() && (!known.Knows() || f.given.AdaptSteps > 0)
	switch words := dataset.WordCount(f.Data.Unlabeled); {
	case known.Knows() || f.given.AdaptSteps == 0:
	case known.Learns:
		f.Host.Say("%s will learn the language from these %d words; more raw text will help", model.Name, words)
	default:
		f.Host.Say("more raw text will help: %d words are too few to learn the language from, and %d would be enough", words, recipe.FewestWords)
	}
	return model, known, nil
}

// baseOf is for a job that keeps its soup and is told to learn the language. That takes the encoder which the soup was made from.
func (f finder) baseOf(ctx context.Context, family Family) (*checkpoint.Checkpoint, *Knowledge, error) {
	small, known, err := f.smallSpeaker(ctx)
	if err != nil || known == nil {
		return nil, nil, err
	}
	if isKin, err := f.soup(family).Encoder.IsKin(small); !isKin {
		return nil, nil, cmp.Or(err, settings.Usagef("--adapt-steps needs the encoder that the sources were fine-tuned from; name it as --encoder"))
	}
	known.Learns = true
	return small, known, nil
}

func (f finder) smallSpeaker(ctx context.Context) (*checkpoint.Checkpoint, *Knowledge, error) {
	model, err := f.fetch(ctx, recipe.Small, false)
	if err == nil {
		err = errors.Join(model.CheckMaskedHead(), f.checkReads(model))
	}
	if err != nil {
		return nil, nil, err
	}
	known, err := f.tryOn(ctx, model)
	return model, known, err
}

// IsUnknown reports whether the student's encoder was found not to know the language, or has it only from the user's text.
func (s Starts) IsUnknown() bool {
	return s.Choice != nil && s.Choice.Knowledge != nil && !s.Choice.Knowledge.Knows() || s.Student.Adapted != nil
}

// soupKnowsAsMuch reports whether teaching a bare student would gain nothing over the best soup.
func (f finder) soupKnowsAsMuch(s Starts) (bool, error) {
	switch {
	case len(s.Soups) == 0 || s.Student.Kind != recipe.Fresh:
		return false, nil
	case (s.Learner != nil || f.adapted() != nil) && f.Task != corpus.NER:
		// The student has all that was learnt of the language, and the soup only a share. That pays where every word has a label to teach.
		return false, nil
	case s.Learner != nil:
		return s.Soups[0].Encoder.IsKin(s.Learner)
	default:
		return s.IsUnknown() || f.adapted() != nil && s.Soups[0].Eligible, nil
	}
}
