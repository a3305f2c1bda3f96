package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/polyview/polyview/graphs"
)

type shelfLabel struct {
	FormatVersion int    `json:"format_version"`
	Name          string `json:"name"`
}

// Holding describes what a store has of one source.
type Holding struct {
	Fingerprint string `json:"fingerprint"`
	// Name is the hub name or folder that the source had when it was last used, if that is known.
	Name string `json:"name,omitempty"`
	// Sentences and Words count a sentence once for each precision that it is stored in.
	Sentences  int                `json:"sentences"`
	Words      int                `json:"words"`
	Precisions []graphs.Precision `json:"precisions"`
	Bytes      int64              `json:"bytes"`
	LastUsed   time.Time          `json:"last_used"`
	// Adapted is set for an encoder that has learnt from a text. Its shelf has no sentences.
	Adapted *Adapted `json:"adapted,omitempty"`
	// Damaged counts the chunks that fail their checksum, and that the next job will make again.
	Damaged int `json:"damaged_chunks"`
}

// IsStore reports whether a folder holds shelves, or held some and now nothing else.
func IsStore(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, isShelf) || len(entries) == 1 && entries[0].Name() == lockFile
}

// List describes each source's shelf, the largest first. It verifies every chunk and changes nothing.
func List(dir string) ([]Holding, error) {
	holdings, err := outline(dir)
	if err != nil {
		return nil, err
	}
	for i, h := range holdings {
		holdings[i].Damaged, err = eachChunk(filepath.Join(dir, h.Fingerprint), nil, holdings[i].count)
		if err != nil {
			return nil, err
		}
	}
	return holdings, nil
}

// outline is List without opening a chunk.
func outline(dir string) ([]Holding, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	holdings := []Holding{}
	for _, entry := range entries {
		if !isShelf(entry) {
			continue
		}
		h, err := outlineShelf(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		holdings = append(holdings, h)
	}
	slices.SortStableFunc(holdings, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return holdings, nil
}

func outlineShelf(shelf string) (Holding, error) {
	var label shelfLabel
	content, _ := os.ReadFile(filepath.Join(shelf, labelFile))
	_ = json.Unmarshal(content, &label) // the name is for people alone
	h := Holding{Fingerprint: filepath.Base(shelf), Name: label.Name, Adapted: ReadAdapted(shelf)}
	files, err := os.ReadDir(shelf)
	for _, file := range files {
		info, err := file.Info()
		if err != nil || !isOwn(file.Name()) {
			continue
		}
		h.Bytes += info.Size()
		if info.ModTime().After(h.LastUsed) {
			h.LastUsed = info.ModTime()
		}
	}
	return h, err
}

func (h *Holding) count(c *chunk) error {
	if err := c.verify(); err != nil {
		return err
	}
	h.Sentences += len(c.labels)
	h.Words += c.words
	if !slices.Contains(h.Precisions, c.arithmetic.Precision) {
		h.Precisions = append(h.Precisions, c.arithmetic.Precision)
	}
	return nil
}

// Held returns the sentences that a shelf would admit, without changing or verifying anything.
func Held(dir string, source Source, trusted func(Arithmetic) bool) (map[Key]bool, error) {
	held := map[Key]bool{}
	_, err := eachChunk(filepath.Join(dir, source.Fingerprint), &source, func(c *chunk) error {
		if trusted(c.arithmetic) {
			for key := range c.labels {
				held[key] = true
			}
		}
		return nil
	})
	return held, err
}

func eachChunk(shelf string, source *Source, use func(*chunk) error) (damaged int, _ error) {
	for _, path := range chunkPaths(shelf) {
		err := withChunk(path, source, use)
		if errors.Is(err, errDamaged) {
			damaged++
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) { // another process may have removed it
			return 0, err
		}
	}
	return damaged, nil
}
