package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// A chunk bounds an extraction's memory, and the work that it loses if it is interrupted.
const chunkSentences, chunkWords = 256, 16 << 10

// Extract runs each source on the shard's sentences that the store lacks.
// It holds one source at a time, or those that share layers, and a few chunks.
func Extract(ctx context.Context, h host.Host, names []string, text dataset.Text, shard Shard) error {
	sources, err := Open(ctx, h, Teaching, names)
	if err != nil {
		return err
	}
	for len(sources) > 0 {
		first := sources[0].(*model)
		together := sources.teamOf(first)
		err := together.fill(ctx, text, shard)
		for _, m := range together {
			err = errors.Join(err, m.Close())
		}
		if err != nil {
			return err
		}
		sources = slices.DeleteFunc(sources, func(s Source) bool { return s.(*model).stem == first.stem })
	}
	return nil
}

// fill runs each model on the shard's sentences that its shelf lacks.
func (t team) fill(ctx context.Context, text dataset.Text, shard Shard) error {
	missing := map[*model]keySet{}
	for _, m := range t {
		keys, err := m.prepare(ctx, text, shard)
		if err != nil {
			return err
		}
		missing[m] = keys
	}
	for _, part := range t.byPrecision() {
		for _, share := range part.divide(missing) {
			if err := share.team.extract(ctx, text, share.keys); err != nil {
				return fmt.Errorf("%v: %w", share.team, err)
			}
		}
	}
	return nil
}

type keySet map[store.Key]struct{}

// share is the sentences that just these models lack.
type share struct {
	team team
	keys keySet
}

// divide sorts the missing sentences by who lacks them, so that no model reads one that it has.
func (t team) divide(missing map[*model]keySet) (shares []share) {
	lacking := map[store.Key]uint{} // a bit for each model
	for k, m := range t {
		for key := range missing[m] {
			lacking[key] |= 1 << k
		}
	}
	keys := map[uint]keySet{}
	for key, who := range lacking {
		if keys[who] == nil {
			keys[who] = keySet{}
		}
		keys[who][key] = struct{}{}
	}
	for _, who := range slices.Sorted(maps.Keys(keys)) {
		next := share{keys: keys[who]}
		for k, m := range t {
			if who&(1<<k) != 0 {
				next.team = append(next.team, m)
			}
		}
		shares = append(shares, next)
	}
	return shares
}

// chunk is some sentences on their way to the store.
type chunk struct {
	keys     []store.Key
	words    int
	examples []network.Example
	labels   [][]aggregation.SoftLabels // by model
}

// extract tokenizes the next chunk and writes the last one while the models read this one.
func (t team) extract(ctx context.Context, text dataset.Text, missing keySet) error {
	m := t[0]
	arithmetic := m.arithmetic()
	advance := m.host.Stage("extracting "+t.String(), len(missing))
	group, ctx := errgroup.WithContext(ctx)
	tokenized, read := make(chan chunk), make(chan chunk, 1)
	group.Go(func() error {
		defer close(tokenized)
		return m.tokenize(ctx, text, missing, tokenized)
	})
	group.Go(func() (err error) {
		defer close(read)
		for c := range tokenized {
			c.labels, err = t.read(ctx, arithmetic.Precision, c.examples, advance)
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
			for k, labels := range c.labels {
				if err := t[k].shelf.Put(arithmetic, c.keys, labels); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func (m *model) tokenize(ctx context.Context, text dataset.Text, missing keySet, chunks chan<- chunk) error {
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
		c.keys = append(c.keys, key)
		c.words += len(words)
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
