package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
)

// Shelf is one source's part of a store. It keeps in memory only where each sentence is.
type Shelf struct {
	dir    string
	source Source
	lock   *flock.Flock

	waiting []*file // not admitted
	places  map[Key]*file
	putting sync.Mutex
	mapped  []*chunk
	// Damaged counts the chunks that failed their checksum and were removed.
	Damaged int
}

// file is what is known of a chunk.
type file struct {
	path           string
	rank           int // its precision's place in bestFirst
	verified, gone bool
	chunk          *chunk // once Get has read from it
}

// Open finds the source's chunks in the store in dir. Their sentences count as held once they are admitted.
func Open(dir string, source Source) (*Shelf, error) {
	s := &Shelf{dir: filepath.Join(dir, source.Fingerprint), source: source, places: map[Key]*file{}}
	storeErr := os.MkdirAll(dir, 0o700) // states can give the text away, so the folder is the user's alone
	s.lock = enter(dir)
	if err := errors.Join(storeErr, os.MkdirAll(s.dir, 0o700)); err != nil {
		return nil, errors.Join(fmt.Errorf("the store can't be written; choose another --store: %w", err), s.Close())
	}
	s.note(labelFile, shelfLabel{formatVersion, source.Name})
	for _, path := range chunkPaths(s.dir) {
		s.waiting = append(s.waiting, &file{path: path})
	}
	return s, nil
}

// Admit adds the sentences of the chunks whose arithmetic is trusted. A later call may admit more.
func (s *Shelf) Admit(trusted func(Arithmetic) bool) error {
	offered := s.waiting
	s.waiting = nil
	for _, f := range offered {
		err := s.visit(f, func(c *chunk) error {
			if trusted(c.arithmetic) {
				s.index(f, c)
			} else {
				s.waiting = append(s.waiting, f)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Shelf) index(f *file, c *chunk) {
	f.rank = slices.Index(bestFirst, c.arithmetic.Precision)
	for key := range c.labels {
		other := s.places[key]
		if other == nil || other.gone || f.rank < other.rank {
			s.places[key] = f
		}
	}
}

// visit maps a chunk for the length of a call. One that is damaged or has gone is no error, and is marked as gone.
func (s *Shelf) visit(f *file, use func(*chunk) error) error {
	err := withChunk(f.path, &s.source, use)
	f.gone = err != nil
	if errors.Is(err, errDamaged) {
		s.Damaged++
		err = os.Remove(f.path)
	}
	if errors.Is(err, os.ErrNotExist) { // another process may have removed it
		return nil
	}
	return err
}

// Lists is Has without the verifying.
func (s *Shelf) Lists(key Key) bool { return s.places[key] != nil && !s.places[key].gone }

// Has reports whether the sentence has labels. The first time it finds one in a chunk, it verifies all of that.
func (s *Shelf) Has(key Key) (bool, error) {
	f := s.places[key]
	if f != nil && !f.verified {
		f.verified = true
		if err := s.visit(f, (*chunk).verify); err != nil {
			return false, err
		}
	}
	return s.Lists(key), nil
}

// Put writes the labels of some sentences as one chunk. Several calls of it alone may overlap.
func (s *Shelf) Put(arithmetic Arithmetic, keys []Key, labels []aggregation.SoftLabels) error {
	digest := sha256.New()
	digest.Write([]byte(arithmetic.Precision))
	for _, key := range keys {
		digest.Write(key[:])
	}
	path := filepath.Join(s.dir, chunkName(digest.Sum(nil), arithmetic.Kind))
	err := checkpoint.WriteWith(path, func(file *os.File) error { return writeChunk(file, s.source, arithmetic.Precision, keys, labels) })
	if err != nil {
		return fmt.Errorf("writing to the store: %w; what it holds is kept for the next run", err)
	}
	f := &file{path: path, verified: true} // of the first rank, so that a job's labels never change
	s.putting.Lock()
	defer s.putting.Unlock()
	for _, key := range keys {
		s.places[key] = f
	}
	return nil
}

// note writes a small file, if it can: a read-only store serves all the same.
func (s *Shelf) note(name string, content any) {
	_ = checkpoint.WriteWith(filepath.Join(s.dir, name), func(file *os.File) error { return json.NewEncoder(file).Encode(content) })
}

// Get returns the labels of sentences that Has found or Put wrote. They are read-only, and valid until Close.
func (s *Shelf) Get(keys []Key) ([]aggregation.SoftLabels, error) {
	labels := make([]aggregation.SoftLabels, len(keys))
	for i, key := range keys {
		f := s.places[key]
		if f.chunk == nil {
			opened, err := openChunk(f.path, &s.source)
			if err != nil {
				return nil, changed(err)
			}
			f.chunk = opened
			s.mapped = append(s.mapped, opened)
		}
		labels[i] = f.chunk.labels[key]
	}
	return labels, nil
}

// Copy is Get for a job that passes through a long text: it leaves no chunk mapped.
func (s *Shelf) Copy(keys []Key) ([]aggregation.SoftLabels, error) {
	wanted := map[*file][]int{}
	for i, key := range keys {
		f := s.places[key]
		wanted[f] = append(wanted[f], i)
	}
	labels := make([]aggregation.SoftLabels, len(keys))
	for f, indices := range wanted {
		err := withChunk(f.path, &s.source, func(c *chunk) error {
			for _, i := range indices {
				soft := c.labels[keys[i]]
				labels[i] = aggregation.SoftLabels{
					Probabilities: slices.Clone(soft.Probabilities), States: slices.Clone(soft.States), Roles: slices.Clone(soft.Roles),
				}
			}
			return nil
		})
		if err != nil {
			return nil, changed(err)
		}
	}
	return labels, nil
}

func changed(cause error) error {
	return fmt.Errorf("the store changed under this job; run it again: %w", cause)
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
