package orchestrator

import (
	"context"
	"errors"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
)

// Extract runs each source over a corpus into the store, for later transfers to reuse.
type Extract struct {
	Options
	Sources []string
	Input   corpus.File
	// Sentences, if there are any, stand in for Input.
	Sentences [][]string
	// SplitLike, if its Path is set, has the labelled sentences by which a transfer will split raw text.
	SplitLike corpus.File
	// KeepWhole has words that must never be split.
	KeepWhole []string
	// Shard, if set, is this job's part of the sentences.
	Shard Shard
}

// Run extracts the soft labels that the store lacks. It reads the corpus a part at a time.
func (e Extract) Run(ctx context.Context) (err error) {
	p := settings.Check(e.Options)
	p.Require(len(e.Sources) > 0, "--source is needed")
	p.Require(e.Input.Path != "" || len(e.Sentences) > 0, "--input is needed")
	p.Require(e.Shard.Valid(), "--shard %d/%d is not one of the parts", e.Shard.Index, e.Shard.Count)
	if err := p.Err(); err != nil {
		return err
	}
	h, text := host.New(e.Options), dataset.InMemory(e.Sentences)
	if len(e.Sentences) == 0 {
		input, openErr := dataset.OpenText(ctx, e.Input, Splitter{SplitLike: e.SplitLike, KeepWhole: e.KeepWhole})
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, input.Close()) }()
		dataset.Describe(h, "input", e.Input, input.Sentences(), input.WordCount(), input.Format())
		text = dataset.Streamed(input)
	}
	h, err = h.SelectDevice(ctx)
	if err != nil {
		return err
	}
	return source.Extract(ctx, h, e.Sources, text, e.Shard)
}
