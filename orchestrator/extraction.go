package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// A chunk bounds an extraction's memory, and the work that it loses if it is interrupted.
const chunkSentences, chunkWords = 256, 16 << 10

// text gives the words of each sentence, the same every time that it is read.
type text = iter.Seq2[[]string, error]

// extraction is one source's run over a text.
type extraction struct {
	Options
	*source
	missing map[store.Key]struct{}
	bytes   int64 // that the missing sentences will take
	sample  sample
}

// fill opens the source's shelf, and runs the source on the shard's sentences that it lacks.
func (o Options) fill(ctx context.Context, s *source, text text, shard Shard) (err error) {
	dir, err := o.storeDir()
	if err != nil {
		return err
	}
	model := s.checkpoint
	if s.shelf, err = store.Open(dir, s.stored(), o.askedPrecision()); err != nil {
		return err
	}
	e := extraction{Options: o, source: s, missing: map[store.Key]struct{}{}}
	if err := e.survey(ctx, text, shard); err != nil {
		return err
	}
	if s.shelf.Damaged > 0 {
		o.notify("source %s: removed %d damaged chunks from the store", model.Name, s.shelf.Damaged)
	}
	if len(e.missing) == 0 {
		o.notify("source %s: all soft labels are in the store", model.Name)
		return nil
	}
	weights, err := model.WeightBytes()
	if err = errors.Join(err, checkDisks(diskNeed{dir, "--store", e.bytes}), checkMemory(weights)); err != nil {
		return fmt.Errorf("%s: %w", model.Name, err)
	}
	frozen, precision, err := e.freeze(ctx)
	if err == nil {
		err = errors.Join(e.run(ctx, text, frozen, precision), frozen.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", model.Name, err)
	}
	return nil
}

// survey finds the missing sentences. The sample is of the whole text, so that every
// shard and every restart comes to the same precision.
func (e *extraction) survey(ctx context.Context, text text, shard Shard) error {
	stored := e.stored()
	for words, err := range text {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		key := store.KeyOf(words)
		e.sample.offer(key, words)
		if !shard.owns(key) {
			continue
		}
		if found, err := e.shelf.Has(key); err != nil {
			return err
		} else if _, seen := e.missing[key]; !found && !seen {
			e.missing[key], e.bytes = struct{}{}, e.bytes+stored.Bytes(len(words))
		}
	}
	return nil
}

// chunk is some sentences on their way to the store.
type chunk struct {
	keys     []store.Key
	words    int
	examples []network.Example
	readings []network.Reading
}

// run tokenizes the next chunk and writes the last one while the source reads this one.
func (e *extraction) run(ctx context.Context, text text, frozen *network.Frozen, precision graphs.Precision) error {
	advance := e.stage("extracting "+e.checkpoint.Name, len(e.missing))
	group, ctx := errgroup.WithContext(ctx)
	tokenized, read := make(chan chunk), make(chan chunk, 1)
	group.Go(func() error {
		defer close(tokenized)
		return e.tokenize(ctx, text, tokenized)
	})
	group.Go(func() error {
		defer close(read)
		for c := range tokenized {
			c.readings = make([]network.Reading, len(c.keys))
			err := frozen.Read(ctx, c.examples, func(i int, reading network.Reading) error {
				c.readings[i] = reading
				advance(1)
				return nil
			})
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
			if err := e.shelf.Put(precision, c.keys, c.softLabels()); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (e *extraction) tokenize(ctx context.Context, text text, chunks chan<- chunk) error {
	var c chunk
	for words, err := range text {
		if err != nil {
			return err
		}
		key := store.KeyOf(words)
		if _, wanted := e.missing[key]; !wanted {
			continue
		}
		delete(e.missing, key)
		c.keys, c.words = append(c.keys, key), c.words+len(words)
		c.examples = append(c.examples, network.Example{Words: len(words), Pieces: e.checkpoint.Encode(words)})
		if len(c.keys) == chunkSentences || c.words >= chunkWords || len(e.missing) == 0 {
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

func (c chunk) softLabels() []aggregation.SoftLabels {
	labels := make([]aggregation.SoftLabels, len(c.readings))
	for i, reading := range c.readings {
		states := slices.Concat(reading[network.SentenceState], reading[network.WordStates])
		labels[i] = aggregation.SoftLabels{Probabilities: reading[network.Target], States: graphs.Halve(states), Roles: graphs.Halve(reading[network.Roles])}
	}
	return labels
}
