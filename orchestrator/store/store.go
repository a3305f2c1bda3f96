// Package store keeps the soft labels that sources gave, so that no source runs twice on a sentence.
//
// Entries are found by content: a source by its fingerprint, a sentence by its words. So any
// corpus that shares sentences with an earlier one reuses them, and nothing can be stale.
// Chunk files are written atomically and never changed, so processes can share a store.
package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/polyview/polyview/aggregation"
)

const chunkSuffix = ".chunk"

// Source identifies a source and gives the widths of its soft labels.
type Source struct {
	Fingerprint    string
	Labels, Hidden int
}

// Shelf holds one source's soft labels for a list of sentences.
type Shelf struct {
	dir    string
	source Source
	keys   []key                           // by sentence
	labels map[key]*aggregation.SoftLabels // every wanted key; nil until it is found
	chunks []*chunk
	// Damaged counts the chunks that failed their checksum and were removed.
	Damaged int
}

// key stands for the words of a sentence.
type key [16]byte

// Open maps what the store in dir holds of the source's labels for the sentences.
func Open(dir string, source Source, sentences [][]string) (*Shelf, error) {
	s := &Shelf{dir: filepath.Join(dir, source.Fingerprint), source: source, labels: map[key]*aggregation.SoftLabels{}}
	for _, words := range sentences {
		k := keyOf(words)
		s.keys, s.labels[k] = append(s.keys, k), nil
	}
	// States can give the text away, so the folder is the user's alone.
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fmt.Errorf("the store can't be written; choose another with --store: %w", err)
	}
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), chunkSuffix) {
			continue
		}
		path := filepath.Join(s.dir, file.Name())
		if err = s.load(path); errors.Is(err, errDamaged) {
			s.Damaged++
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) { // another process may have removed it
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// Missing lists the sentences that have no labels yet. Of equal sentences it lists the first.
func (s *Shelf) Missing() []int {
	var missing []int
	listed := map[key]bool{}
	for sentence, k := range s.keys {
		if s.labels[k] == nil && !listed[k] {
			missing, listed[k] = append(missing, sentence), true
		}
	}
	return missing
}

// Put writes the labels of the given sentences as one chunk.
func (s *Shelf) Put(sentences []int, labels []aggregation.SoftLabels) error {
	keys, name := make([]key, len(sentences)), sha256.New()
	for i, sentence := range sentences {
		keys[i] = s.keys[sentence]
		name.Write(keys[i][:])
	}
	path := filepath.Join(s.dir, fmt.Sprintf("%.16x%s", name.Sum(nil), chunkSuffix))
	if err := renameio.WriteFile(path, encodeChunk(s.source, keys, labels), 0o644); err != nil {
		return fmt.Errorf("writing to the store: %w", err)
	}
	return s.load(path)
}

// Get returns the labels of a sentence that is not missing. They are read-only, and valid until Close.
func (s *Shelf) Get(sentence int) aggregation.SoftLabels { return *s.labels[s.keys[sentence]] }

// Close unmaps the chunks.
func (s *Shelf) Close() error {
	var err error
	for _, c := range s.chunks {
		err = errors.Join(err, c.close())
	}
	s.chunks, s.labels = nil, nil
	return err
}

// load keeps a chunk mapped if it has a sentence that is still wanted. Only then is all of it read.
func (s *Shelf) load(path string) error {
	c, err := openChunk(path, s.source)
	if err != nil {
		return err
	}
	var useful []entry
	for _, e := range c.entries {
		if found, wanted := s.labels[e.key]; wanted && found == nil {
			useful = append(useful, e)
		}
	}
	if len(useful) == 0 {
		return c.close()
	}
	if err := c.verify(); err != nil {
		return errors.Join(err, c.close())
	}
	for _, e := range useful {
		s.labels[e.key] = &e.labels
	}
	s.chunks = append(s.chunks, c)
	return nil
}

func keyOf(words []string) key {
	var spelled []byte
	for _, word := range words {
		spelled = append(binary.AppendUvarint(spelled, uint64(len(word))), word...)
	}
	digest := sha256.Sum256(spelled)
	return key(digest[:len(key{})])
}
