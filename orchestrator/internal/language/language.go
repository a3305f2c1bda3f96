// Package language has an encoder learn a language from raw text, and keeps the result in the store.
package language

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/internal/start"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/store"
)

// Stage is a recipe's, with its ingredients.
type Stage struct {
	inputs.Inputs
	Recipe    recipe.Language
	Base      *checkpoint.Checkpoint
	SaveEvery time.Duration
}

// Learnt is an encoder in the store. It stays there until Close.
type Learnt struct {
	start.Adapted
	shelf store.EncoderShelf
}

// Close does nothing to nil.
func (l *Learnt) Close() error {
	if l == nil {
		return nil
	}
	return l.shelf.Close()
}

// place returns the store's folder, the base's fingerprint, and that of the result.
func (s Stage) place() (dir, base, result string, err error) {
	dir, dirErr := s.Host.StoreDir()
	base, err = s.Base.EncoderFingerprint()
	return dir, base, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, base, s.Data.Text, s.Data.Sample, recipe.HashOf(s.Recipe)))), cmp.Or(dirErr, err)
}

// Learn returns the adapted encoder, and trains it first if the store lacks it. It may be killed at any point.
func (s Stage) Learn(ctx context.Context) (*Learnt, error) {
	dir, base, result, err := s.place()
	if err != nil {
		return nil, err
	}
	words := dataset.WordCount(s.Data.Unlabeled)
	shelf, err := store.OpenEncoder(dir, result, fmt.Sprintf("%s adapted to %d words", s.Base.Name, words))
	if err != nil {
		return nil, err
	}
	err = shelf.Make(ctx, func() { s.Host.Say("another job is adapting %s to this text; waiting for it", s.Base.Name) }, func() error {
		done, err := s.train(ctx, shelf.StatePath())
		if err == nil {
			err = done.text.Level(ctx, s.Host.Runtime)
		}
		if err == nil {
			err = s.Base.Save(shelf.Dir(), task.MaskedWords, done.text.Weights(), nil, nil)
		}
		if err != nil {
			return err
		}
		return store.Adapted{
			Base: base, BaseName: hubName(s.Base), Text: s.Data.Text, Words: words, Steps: done.steps, Before: done.Before.Loss, After: done.Best, Chance: done.Before.Chance,
		}.Write(shelf.Dir())
	})
	if err != nil {
		return nil, errors.Join(err, shelf.Close())
	}
	return open(ctx, s.Inputs, shelf, s.Base)
}

// hubName is empty for a local model, whose path is not to be shared.
func hubName(model *checkpoint.Checkpoint) string {
	if origin := folder.OriginOf(model); origin.Name != "" {
		return origin.Name + "@" + origin.Revision
	}
	return ""
}

// Stored returns the encoder that has learnt from the inputs' text for longest, or nil if the store has none.
func Stored(ctx context.Context, in inputs.Inputs) (*Learnt, error) {
	dir, err := in.Host.StoreDir()
	fingerprint, name := store.FindEncoder(dir, in.Data.Text)
	if err != nil || fingerprint == "" {
		return nil, err
	}
	shelf, err := store.OpenEncoder(dir, fingerprint, name)
	if err != nil {
		return nil, err
	}
	return open(ctx, in, shelf, nil)
}

// open looks for the base if it is given none.
func open(ctx context.Context, in inputs.Inputs, shelf store.EncoderShelf, base *checkpoint.Checkpoint) (*Learnt, error) {
	model, err := in.Host.Open(ctx, shelf.Dir())
	if err == nil {
		err = cmp.Or(model.CheckMaskedHead(), model.Verify())
	}
	note := store.ReadAdapted(shelf.Dir())
	if err != nil || note == nil {
		return nil, errors.Join(fmt.Errorf("the adapted encoder in the store is damaged; remove %s to have it made again", shelf.Dir()), err, shelf.Close())
	}
	in.Host.Say("the store has an encoder that has learnt from this text: %d steps took its masked loss from %.2f to %.2f", note.Steps, note.Before, note.After)
	if base == nil {
		return &Learnt{*start.AdaptedFrom(ctx, in.Host, model), shelf}, nil
	}
	return &Learnt{start.Adapted{Base: base, Model: model, Adapted: *note}, shelf}, nil
}

// Work returns the steps that the stage will take, which is none if the store has its result, and the different pieces of the text.
func (s Stage) Work() (steps, vocabulary int, err error) {
	dir, _, result, err := s.place()
	if err != nil || store.ReadAdapted(filepath.Join(dir, result)) != nil {
		return 0, 0, err
	}
	examples := network.Examples(dataset.Words(s.Data.Unlabeled), s.Base)
	return len(s.batches(network.Sizes(examples))), encoder.CountPieces(network.Pieces(examples)), nil
}
