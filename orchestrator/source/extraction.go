package source

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// A chunk bounds an extraction's memory, and the work that it loses if it is interrupted.
const chunkSentences, chunkWords = 256, 16 << 10

// Extract runs each source on the shard's sentences that the store lacks. It holds one source and a few chunks at a time.
func Extract(ctx context.Context, h host.Host, names []string, text dataset.Text, shard Shard) error {
	sources, err := Open(ctx, h, Teaching, names)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := errors.Join(source.(*model).fill(ctx, text, shard), source.Close()); err != nil {
			return err
		}
	}
	return nil
}

// survey is what a text asks of a source.
type survey struct {
	missing map[store.Key]struct{}
	bytes   int64 // that the missing sentences will take
	// sample is of the whole text, so that every shard and every restart comes to the same precision.
	sample sample
}

// fill runs the model on the shard's sentences that its shelf lacks.
func (m *model) fill(ctx context.Context, text dataset.Text, shard Shard) error {
	dir, err := m.host.StoreDir()
	if err != nil {
		return err
	}
	first := m.shelf == nil
	if first {
		m.shelf, err = store.Open(dir, m.stored(), m.host.AskedPrecision())
		if err != nil {
			return err
		}
	}
	found, err := m.survey(ctx, text, shard)
	if err != nil {
		return err
	}
	if m.shelf.Damaged > 0 {
		m.host.Say("source %s: removed %d damaged chunks from the store", m.about.Name, m.shelf.Damaged)
		m.shelf.Damaged = 0
	}
	if len(found.missing) == 0 {
		if first {
			m.host.Say("source %s: all soft labels are in the store", m.about.Name)
		}
		return nil
	}
	weights, err := m.about.Model.WeightBytes()
	err = errors.Join(err, host.CheckDisks(host.DiskNeed{Dir: dir, Flag: "--store", Bytes: found.bytes}), host.CheckMemory(weights))
	if err == nil {
		err = m.load(ctx, found.sample)
	}
	if err == nil {
		err = m.extract(ctx, text, found.missing)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.about.Name, err)
	}
	return nil
}

func (m *model) survey(ctx context.Context, text dataset.Text, shard Shard) (survey, error) {
	found, stored := survey{missing: map[store.Key]struct{}{}}, m.stored()
	for words, err := range text {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return survey{}, err
		}
		key := store.KeyOf(words)
		found.sample.offer(key, words)
		if _, seen := found.missing[key]; seen || !shard.owns(key) {
			continue
		}
		held, err := m.shelf.Has(key)
		if err != nil {
			return survey{}, err
		}
		if !held {
			found.missing[key] = struct{}{}
			found.bytes += stored.Bytes(len(words))
		}
	}
	return found, nil
}

// chunk is some sentences on their way to the store.
type chunk struct {
	keys     []store.Key
	words    int
	examples []network.Example
	labels   []aggregation.SoftLabels
}

// extract tokenizes the next chunk and writes the last one while the source reads this one.
func (m *model) extract(ctx context.Context, text dataset.Text, missing map[store.Key]struct{}) error {
	advance := m.host.Stage("extracting "+m.about.Name, len(missing))
	group, ctx := errgroup.WithContext(ctx)
	tokenized, read := make(chan chunk), make(chan chunk, 1)
	group.Go(func() error {
		defer close(tokenized)
		return m.tokenize(ctx, text, missing, tokenized)
	})
	group.Go(func() (err error) {
		defer close(read)
		for c := range tokenized {
			c.labels, err = m.read(ctx, c.examples, advance)
			if err != nil {
				return err
			}
			if err := send(ctx, read, c); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for c := range read {
			if err := m.shelf.Put(m.precision, c.keys, c.labels); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (m *model) tokenize(ctx context.Context, text dataset.Text, missing map[store.Key]struct{}, chunks chan<- chunk) error {
	var c chunk
	for words, err := range text {
		if err != nil {
			return err
		}
		key := store.KeyOf(words)
		if _, wanted := missing[key]; !wanted {
			continue
		}
		delete(missing, key)
		c.keys, c.words = append(c.keys, key), c.words+len(words)
		c.examples = append(c.examples, network.Example{Words: len(words), Pieces: m.about.Model.Encode(words)})
		if len(c.keys) == chunkSentences || c.words >= chunkWords || len(missing) == 0 {
			if err := send(ctx, chunks, c); err != nil {
				return err
			}
			c = chunk{}
		}
	}
	return nil
}

func send(ctx context.Context, chunks chan<- chunk, c chunk) error {
	select {
	case chunks <- c:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
