package start

import (
	"context"
	"fmt"
	"slices"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// student returns the best soup that has a good enough encoder, or else the encoder that the effort considers.
// It returns neither where the settings name an encoder that no soup has.
func (f finder) student(ctx context.Context, families []Family) (Family, *checkpoint.Checkpoint, error) {
	if f.given.Encoder != "" {
		for _, family := range families {
			if eligible, err := f.isEligible(f.soup(family).Encoder); eligible || err != nil {
				return family, nil, err
			}
		}
		return Family{}, nil, nil
	}
	if len(families) > 0 && !f.method.MayAdapt(f.given, dataset.Different(f.Data.Labeled), len(f.Data.Unlabeled)) {
		return families[0], nil, nil
	}
	wanted := f.method.Encoders(f.given)
	for i, encoder := range wanted {
		if at := slices.IndexFunc(families, func(family Family) bool { return isLike(f.soup(family).Encoder, encoder) }); at >= 0 {
			return families[at], nil, nil
		}
		isLastResort := len(families) == 0 && i == len(wanted)-1
		model, err := f.fetch(ctx, encoder, isLastResort)
		if isLastResort || err != nil && (ctx.Err() != nil || !f.stepsDown) {
			return Family{}, model, err
		}
		if err == nil {
			err = f.checkReads(model, families)
		}
		if err == nil {
			return Family{}, model, nil
		}
		f.Host.Say("going on without %s: %v", encoder.Name, err)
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

// checkReads says why an encoder is unlikely to know the language, if it is. Comparing it with the soup would not show that,
// since a student gains most from what its teacher has seen where both are poor.
func (f finder) checkReads(model *checkpoint.Checkpoint, families []Family) error {
	if len(families) == 0 {
		return nil
	}
	own, soup := read(model, f.Data.Sentences), read(f.soup(families[0]).Encoder, f.Data.Sentences)
	switch {
	case f.UnknownShare(model) > f.given.MaxUnknown:
		return fmt.Errorf("it can't read %.0f%% of the words", 100*f.UnknownShare(model))
	case own.piecesPerWord > max(recipe.MostPieces, soup.piecesPerWord):
		return fmt.Errorf("it spells this language out in %.1f pieces a word, where the sources need %.1f; to try it all the same, name it as --encoder", own.piecesPerWord, soup.piecesPerWord)
	}
	return nil
}
