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
	// Shard, if set, is this process's part of the sentences.
	Shard Shard
}

// Run extracts the soft labels that the store lacks.
func (e Extract) Run(ctx context.Context) error {
	var c checks
	e.check(&c)
	c.require(len(e.Sources) > 0, "--source is needed")
	c.require(e.Input.Path != "", "--input is needed")
	if err := c.err(); err != nil {
		return err
	}
	input, err := corpus.ReadWords(e.Input)
	if err != nil {
		return err
	}
	e.describe("input", input)
	if err := e.selectDevice(ctx); err != nil {
		return err
	}
	sources, err := e.openSources(ctx, e.Sources)
	if err != nil {
		return err
	}
	sentences := wrap(input.Sentences)
	for _, source := range sources {
		if err := errors.Join(e.fill(ctx, source, func(y func([]string, error) bool) {
			for _, s := range sentences {
				if !y(s.Words, nil) {
					return
				}
			}
		}, e.Shard), closeSources(sources)); err != nil {
			return err
		}
	}
	return nil
}
