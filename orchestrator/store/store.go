// Package store keeps the soft labels that sources gave, so that no source runs twice on a sentence.
//
// Entries are found by content: a source by its fingerprint, a sentence by its words. So any
// corpus that shares sentences with an earlier one reuses them, and nothing can be stale.
// Chunk files are written atomically and never changed, so processes can share a store.
package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
)

const chunkSuffix = ".chunk"

// bestFirst orders the precisions, for a sentence that the store has in several.
var bestFirst = []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8}

// Source identifies a source and gives the widths of its soft labels.
type Source struct {
	Fingerprint string
	// Name is for people alone.
	Name           string
	Labels, Hidden int
	// Roles is zero for a tagger.
	Roles int
}

// probabilities counts those of a sentence. A parser's are over heads.
func (s Source) probabilities(words int) int {
	if s.Roles > 0 {
		return words * (1 + words)
	}
	return words * s.Labels
}

// Bytes returns the room that a sentence of that many words takes.
func (s Source) Bytes(words int) int64 {
	return int64(binary.Size(indexRow{}) + 4*s.probabilities(words) + 2*(1+words)*(s.Hidden+s.Roles))
}

// Shelf is one source's part of a store. It keeps in memory only where each sentence is.
type Shelf struct {
	dir    string
	source Source
	places map[Key]*file
	mapped []*chunk
	lock   *flock.Flock
	// Damaged counts the chunks that failed their checksum and were removed.
	Damaged int
}

// file is what is known of a chunk.
type file struct {
	path           string
	rank           int // its precision's place in bestFirst
	verified, gone bool
	chunk          *chunk // once labels have been read from it
}

// Open finds what the store in dir holds of the source's labels: in the given precision, or if that is empty, in any.
func Open(dir string, source Source, precision graphs.Precision) (*Shelf, error) {
	s := &Shelf{dir: filepath.Join(dir, source.Fingerprint), source: source, places: map[Key]*file{}}
	s.lock = flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	if err := s.open(dir, precision); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Shelf) open(store string, precision graphs.Precision) error {
	// States can give the text away, so the folder is the user's alone.
	err := os.MkdirAll(store, 0o700)
	_ = s.lock.RLock() // a read-only store, or one on a disk without locks, serves all the same
	if err = errors.Join(err, os.MkdirAll(s.dir, 0o700)); err != nil {
		return fmt.Errorf("the store can't be written; choose another with --store: %w", err)
	}
	label, _ := json.Marshal(shelfLabel{formatVersion, s.source.Name})
	_ = s.write(filepath.Join(s.dir, labelFile), label) // nor does a job need this

	entries, err := os.ReadDir(s.dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		if strings.HasSuffix(entries[i].Name(), chunkSuffix) {
			f := &file{path: filepath.Join(s.dir, entries[i].Name())}
			err = s.visit(f, func(c *chunk) error { return s.index(f, c, precision) })
		}
	}
	return err
}

func (s *Shelf) index(f *file, c *chunk, wanted graphs.Precision) error {
	if wanted != "" && c.precision != wanted {
		return nil
	}
	f.rank = slices.Index(bestFirst, c.precision)
	for key := range c.labels {
		if other := s.places[key]; other == nil || f.rank < other.rank {
			s.places[key] = f
		}
	}
	return nil
}

// visit maps a chunk for the length of a call. One that is damaged or has gone is no error, and is marked as gone.
func (s *Shelf) visit(f *file, use func(*chunk) error) error {
	c, err := openChunk(f.path, &s.source)
	if err == nil {
		err = errors.Join(use(c), c.close())
	}
	if f.gone = err != nil; errors.Is(err, errDamaged) {
		s.Damaged++
		err = os.Remove(f.path)
	}
	if errors.Is(err, os.ErrNotExist) { // another process may have removed it
		return nil
	}
	return err
}

// Has reports whether the sentence has labels. The first time it finds one in a chunk, it verifies all of that.
func (s *Shelf) Has(key Key) (bool, error) {
	f := s.places[key]
	if f != nil && !f.verified {
		f.verified = true
		if err := s.visit(f, (*chunk).verify); err != nil {
			return false, err
		}
	}
	return f != nil && !f.gone, nil
}

// Put writes the labels of some sentences as one chunk.
func (s *Shelf) Put(precision graphs.Precision, keys []Key, labels []aggregation.SoftLabels) error {
	name := sha256.New()
	name.Write([]byte(precision))
	for _, key := range keys {
		name.Write(key[:])
	}
	f := &file{path: filepath.Join(s.dir, fmt.Sprintf("%.16x%s", name.Sum(nil), chunkSuffix)), verified: true}
	if err := s.write(f.path, encodeChunk(s.source, precision, keys, labels)); err != nil {
		return fmt.Errorf("writing to the store: %w; what it holds is kept for the next run", err)
	}
	for _, key := range keys {
		s.places[key] = f
	}
	return nil
}

// write leaves what a kill cuts short in the shelf, where Prune finds it.
func (s *Shelf) write(path string, content []byte) error {
	return renameio.WriteFile(path, content, 0o644, renameio.WithTempDir(s.dir))
}

// Get returns the labels of a sentence that Has found or Put wrote. They are read-only, and valid until Close.
func (s *Shelf) Get(key Key) (_ aggregation.SoftLabels, err error) {
	f := s.places[key]
	if f.chunk == nil {
		if f.chunk, err = openChunk(f.path, &s.source); err != nil {
			return aggregation.SoftLabels{}, fmt.Errorf("the store changed under this job; run it again: %w", err)
		}
		s.mapped = append(s.mapped, f.chunk)
	}
	return f.chunk.labels[key], nil
}

// Close unmaps the chunks.
func (s *Shelf) Close() error {
	err := s.lock.Close()
	for _, c := range s.mapped {
		err = errors.Join(err, c.close())
	}
	s.mapped, s.places = nil, nil
	return err
}
