package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/polyview/polyview/graphs"
)

const (
	// labelFile names a shelf's source for people. Its date is that of the shelf's last use.
	labelFile = "source.json"
	// lockFile is held shared by every job that uses the store, and alone by Prune.
	lockFile = ".lock"
)

var (
	shelfName = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// ownFile also matches what a killed job was writing.
	ownFile = regexp.MustCompile(`^\.?([0-9a-f]{32}\.chunk|source\.json)[0-9]*$`)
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
	// Damaged counts the chunks that fail their checksum, and that the next job will make again.
	Damaged int `json:"damaged_chunks"`
}

// IsStore reports whether a folder holds shelves, or held some and now nothing else.
func IsStore(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, isShelf) || len(entries) == 1 && entries[0].Name() == lockFile
}

func isShelf(entry fs.DirEntry) bool { return entry.IsDir() && shelfName.MatchString(entry.Name()) }

// List describes each source's shelf, the largest first. It verifies every chunk and changes nothing.
func List(dir string) ([]Holding, error) {
	holdings, err := outline(dir)
	for i := 0; i < len(holdings) && err == nil; i++ {
		err = holdings[i].count(filepath.Join(dir, holdings[i].Fingerprint))
	}
	return holdings, err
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
		h, shelf := Holding{Fingerprint: entry.Name()}, filepath.Join(dir, entry.Name())
		var label shelfLabel
		if content, err := os.ReadFile(filepath.Join(shelf, labelFile)); err == nil && json.Unmarshal(content, &label) == nil {
			h.Name = label.Name
		}
		files, err := os.ReadDir(shelf)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if info, err := file.Info(); err == nil && ownFile.MatchString(file.Name()) {
				if h.Bytes += info.Size(); info.ModTime().After(h.LastUsed) {
					h.LastUsed = info.ModTime()
				}
			}
		}
		holdings = append(holdings, h)
	}
	slices.SortStableFunc(holdings, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return holdings, nil
}

func (h *Holding) count(shelf string) error {
	return eachChunk(shelf, nil, func(c *chunk, err error) error {
		if err == nil {
			err = c.verify()
		}
		if errors.Is(err, errDamaged) {
			h.Damaged++
			return nil
		} else if err != nil {
			return err
		}
		if h.Sentences, h.Words = h.Sentences+len(c.labels), h.Words+c.words; !slices.Contains(h.Precisions, c.precision) {
			h.Precisions = append(h.Precisions, c.precision)
		}
		return nil
	})
}

// Held returns the sentences that Open would find, without changing or verifying anything.
func Held(dir string, source Source, precision graphs.Precision) (map[Key]bool, error) {
	held := map[Key]bool{}
	return held, eachChunk(filepath.Join(dir, source.Fingerprint), &source, func(c *chunk, err error) error {
		if errors.Is(err, errDamaged) {
			return nil
		}
		if err == nil && (precision == "" || c.precision == precision) {
			for key := range c.labels {
				held[key] = true
			}
		}
		return err
	})
}

func eachChunk(shelf string, source *Source, use func(*chunk, error) error) error {
	names, _ := fs.Glob(os.DirFS(shelf), "*"+chunkSuffix) // the pattern is valid
	for _, name := range names {
		c, err := openChunk(filepath.Join(shelf, name), source)
		if errors.Is(err, fs.ErrNotExist) { // another process has removed it
			continue
		}
		if err = use(c, err); c != nil {
			err = errors.Join(err, c.close())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Prune removes the shelves that unwanted chooses, and returns them without their counts of sentences and words.
// It leaves any file that polyview did not write.
func Prune(dir string, unwanted func(Holding) bool) (removed []Holding, err error) {
	if !IsStore(dir) {
		return nil, nil
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err == nil && !locked {
		return nil, fmt.Errorf("a job is using %s; prune it when that has ended", dir)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	holdings, err := outline(dir)
	for i := 0; i < len(holdings) && err == nil; i++ {
		if h := holdings[i]; unwanted(h) {
			removed, err = append(removed, h), removeShelf(filepath.Join(dir, h.Fingerprint))
		}
	}
	return removed, err
}

func removeShelf(shelf string) error {
	files, err := os.ReadDir(shelf)
	for _, file := range files {
		if ownFile.MatchString(file.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(shelf, file.Name())))
		}
	}
	_ = os.Remove(shelf) // it stays if it holds anything else
	return err
}
