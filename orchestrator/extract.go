package orchestrator

import (
	"context"
	"errors"

	"github.com/polyview/polyview/corpus"
)

// Extract runs each source over a corpus into the store, for later transfers to reuse.
type Extract struct {
	Options
	Sources []string
	Input   corpus.File
	// SplitLike, if its Path is set, has the labelled sentences by which a transfer will split raw text.
	SplitLike corpus.File
	// Shard, if set, is this job's part of the sentences.
	Shard Shard
}

// Run extracts the soft labels that the store lacks. It reads the corpus a part at a time.
func (e Extract) Run(ctx context.Context) (err error) {
	var c checks
	e.check(&c)
	c.require(len(e.Sources) > 0, "--source is needed")
	c.require(e.Input.Path != "", "--input is needed")
	c.require(e.Shard.valid(), "--shard %d/%d is not one of the parts", e.Shard.Index, e.Shard.Count)
	if err := c.err(); err != nil {
		return err
	}
	if e.SplitLike.Path != "" {
		labeled, err := corpus.ReadWords(e.SplitLike)
		if err != nil {
			return err
		}
		e.Input.Splitting = corpus.LearnSplitting(labeled.Sentences)
	}
	input, err := corpus.OpenStreamContext(ctx, e.Input)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	e.describe("input", e.Input, input.Sentences(), input.WordCount(), input.Format())
	if err := e.selectDevice(ctx); err != nil {
		return err
	}
	sources, err := e.openSources(ctx, e.Sources)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := errors.Join(e.fill(ctx, source, streamed(input), e.Shard), closeSources(sources)); err != nil {
			return err
		}
	}
	return nil
}

func streamed(input *corpus.Stream) text {
	return func(yield func([]string, error) bool) {
		for part, err := range input.Parts() {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, sentence := range part.Sentences {
				if !yield(sentence.Words, nil) {
					return
				}
			}
		}
	}
}
