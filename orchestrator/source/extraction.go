package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// A chunk bounds an extraction's memory, and the work that it loses if it is interrupted.
const chunkSentences, chunkWords = network.ChunkSentences, 16 << 10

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
	keys      []store.Key
	sentences [][]string
}

// On a CPU, the next chunk fills the cores that one's last batches leave idle.
const cpuReaders = 2

// A GPU computes one chunk while the results of others are copied and checked. It is about as fast as
// the text can be parsed, so the parsing runs ahead while the weights load.
const gpuReaders, gpuLookAhead = 6, 64

// extract parses, tokenizes and writes some chunks while the models read others.
func (t team) extract(ctx context.Context, text dataset.Text, missing keySet) error {
	first, arithmetic := t[0], t[0].arithmetic()
	advance := first.host.Stage("extracting "+t.String(), len(missing))
	readers, lookAhead := cpuReaders, 0
	if first.host.Runtime.Device.CUDA {
		readers, lookAhead = gpuReaders, gpuLookAhead
	}
	reading, parsed := semaphore.NewWeighted(int64(readers)), make(chan chunk, lookAhead)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(parsed)
		return missing.chunks(ctx, text, parsed)
	})
	extractChunk := func(c chunk) error {
		examples := network.Examples(c.sentences, first.about.Model)
		if err := reading.Acquire(ctx, 1); err != nil {
			return err
		}
		labels, err := t.read(ctx, arithmetic.Precision, examples, advance)
		reading.Release(1)
		for k := 0; k < len(t) && err == nil; k++ {
			err = t[k].shelf.Put(arithmetic, c.keys, labels[k])
		}
		return err
	}
	work := func() error {
		for c := range parsed {
			if err := extractChunk(c); err != nil {
				return err
			}
		}
		return nil
	}
	group.Go(func() error {
		if err := t.load(ctx, arithmetic.Precision); err != nil {
			return err
		}
		for range 3 * readers {
			group.Go(work)
		}
		return nil
	})
	return group.Wait()
}

// chunks takes the text's sentences out of the set, and hands them on.
func (missing keySet) chunks(ctx context.Context, text dataset.Text, parsed chan<- chunk) error {
	c, held := chunk{}, 0
	for words, err := range text {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		key := store.KeyOf(words)
		if _, wanted := missing[key]; !wanted {
			continue
		}
		delete(missing, key)
		c.keys, c.sentences, held = append(c.keys, key), append(c.sentences, words), held+len(words)
		if len(c.keys) == chunkSentences || held >= chunkWords || len(missing) == 0 {
			select {
			case parsed <- c:
				c, held = chunk{}, 0
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}
