package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/polyview/polyview/graphs/checkpoint"
)

// adaptedVersion is that of AdaptedFile.
const adaptedVersion = 1

// Adapted describes an encoder that has learnt a language from a text.
type Adapted struct {
	FormatVersion int `json:"format_version"`
	// Base is the fingerprint of the encoder that it was made from.
	Base string `json:"base"`
	// BaseName is that encoder's on the hub, with its revision. A local one has none.
	BaseName string `json:"base_name,omitempty"`
	// Text is the digest of the text. It stays in the store.
	Text string `json:"text,omitempty"`

	Words int `json:"words"`
	Steps int `json:"steps"`
	// Before and After are the masked loss on held-out text, and Chance is that of guessing by frequency.
	Before float64 `json:"loss_before"`
	After  float64 `json:"loss_after"`
	Chance float64 `json:"loss_by_chance"`
}

// ReadAdapted returns nil unless the folder has such an encoder, whole.
func ReadAdapted(dir string) *Adapted {
	var adapted Adapted
	content, _ := os.ReadFile(filepath.Join(dir, AdaptedFile))
	if json.Unmarshal(content, &adapted) != nil || adapted.FormatVersion != adaptedVersion {
		return nil
	}
	return &adapted
}

// Write marks the encoder in the folder as whole.
func (a Adapted) Write(dir string) error {
	a.FormatVersion = adaptedVersion
	return checkpoint.WriteJSON(filepath.Join(dir, AdaptedFile), a)
}

// EncoderShelf is the part of a store that holds one adapted encoder, in the Hugging Face layout.
type EncoderShelf struct{ *Shelf }

// OpenEncoder keeps the shelf of that fingerprint from being pruned until it is closed. The name is for people.
func OpenEncoder(dir, fingerprint, name string) (EncoderShelf, error) {
	shelf, err := Open(dir, Source{Fingerprint: fingerprint, Name: name})
	return EncoderShelf{shelf}, err
}

// Dir returns its folder.
func (s EncoderShelf) Dir() string { return s.dir }

// StatePath is where the encoder's training is saved until it has ended.
func (s EncoderShelf) StatePath() string { return filepath.Join(s.dir, stateFile) }

// Make calls fill unless the shelf has its encoder. If another job is making that, it calls waiting, and waits for it.
func (s EncoderShelf) Make(ctx context.Context, waiting func(), fill func() error) (err error) {
	if ReadAdapted(s.dir) != nil {
		return nil
	}
	lock := flock.New(filepath.Join(s.dir, lockFile))
	defer func() { err = errors.Join(err, lock.Close()) }()
	if locked, err := lock.TryLock(); err == nil && !locked { // a disk without locks serves all the same
		waiting()
		if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
			return fmt.Errorf("waiting for another job: %w", err)
		}
	}
	if ReadAdapted(s.dir) != nil {
		return nil
	}
	if err := fill(); err != nil {
		return err
	}
	return os.RemoveAll(s.StatePath())
}

// FindEncoder returns the fingerprint and the name of the encoder that has learnt from a text for longest, if the store has any.
func FindEncoder(dir, text string) (fingerprint, name string) {
	holdings, _ := outline(dir) // a store that can't be read has none
	steps := 0
	for _, h := range holdings {
		if adapted := h.Adapted; adapted != nil && adapted.Text == text && adapted.Steps > steps {
			fingerprint, name, steps = h.Fingerprint, h.Name, adapted.Steps
		}
	}
	return fingerprint, name
}

// Shared leaves out what must stay in the store.
func (a Adapted) Shared() Adapted {
	a.Text = ""
	return a
}
