package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
	"github.com/polyview/polyview/runtime"
)

// chunkSentences bounds the work that an interrupted extraction loses.
const chunkSentences = 256

// source is a frozen model. Its weights are in memory only while it extracts.
type source struct {
	aggregation.Source
	checkpoint  *checkpoint.Checkpoint
	fingerprint string
	shelf       *store.Shelf
}

func (o Options) openSources(ctx context.Context, names []string) ([]*source, error) {
	sources := make([]*source, len(names))
	for k, name := range names {
		model, err := o.open(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := model.CheckTagger(); err != nil {
			return nil, err
		}
		made, err := readManifest(model.Snapshot.Dir)
		if err != nil {
			return nil, err
		}
		sources[k] = &source{checkpoint: model, Source: aggregation.Source{Hidden: model.Config.Hidden, IOB2: made != nil}}
		if sources[k].fingerprint, err = model.Fingerprint(); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// label gives the sentences every source's soft labels, which stay valid until closeSources.
func (o Options) label(ctx context.Context, sources []*source, sentences []*sentence) error {
	if len(sentences) == 0 {
		return nil
	}
	for _, source := range sources {
		if err := o.fill(ctx, source, sentences); err != nil {
			return err
		}
		for i, s := range sentences {
			s.soft = append(s.soft, source.shelf.Get(i))
		}
	}
	return nil
}

// fill opens the source's shelf, and runs the source on the sentences that it lacks.
func (o Options) fill(ctx context.Context, s *source, sentences []*sentence) (err error) {
	dir, err := o.storeDir()
	if err != nil {
		return err
	}
	model := s.checkpoint
	stored := store.Source{Fingerprint: s.fingerprint, Labels: len(model.Labels), Hidden: s.Hidden}
	if s.shelf, err = store.Open(dir, stored, wordsOf(sentences)); err != nil {
		return err
	}
	if s.shelf.Damaged > 0 {
		o.notify("source %s: removed %d damaged chunks from the store", model.Name, s.shelf.Damaged)
	}
	missing := s.shelf.Missing()
	if len(missing) == 0 {
		o.notify("source %s: all soft labels are in the store", model.Name)
		return nil
	}

	weights, err := model.TaggerWeights()
	if err != nil {
		return err
	}
	tagger := network.Network{Target: &encoder.Encoder{Config: model.Config, Weights: weights}}
	frozen, err := tagger.Freeze(ctx, o.runtime(), network.Target, network.SentenceState, network.WordStates)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()

	advance := o.stage("extracting "+model.Name, "sentences", len(missing))
	for chunk := range slices.Chunk(missing, chunkSentences) {
		chosen, labels := make([]*sentence, len(chunk)), make([]aggregation.SoftLabels, len(chunk))
		for i, index := range chunk {
			chosen[i] = sentences[index]
		}
		err := frozen.Read(ctx, examplesOf(chosen, model), func(i int, reading network.Reading) {
			states := halve(reading[network.SentenceState], reading[network.WordStates])
			labels[i] = aggregation.SoftLabels{Probabilities: reading[network.Target], States: states}
			advance(1)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", model.Name, err)
		}
		if err := s.shelf.Put(chunk, labels); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) storeDir() (string, error) {
	if o.Store != "" {
		return o.Store, nil
	}
	cache, err := runtime.CacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder with --store", err)
	}
	return filepath.Join(cache, "store"), nil
}

func closeSources(sources []*source) (err error) {
	for _, source := range sources {
		if source.shelf != nil {
			err = errors.Join(err, source.shelf.Close())
			source.shelf = nil
		}
	}
	return err
}

func halve(parts ...[]float32) []float16.Float16 {
	var halves []float16.Float16
	for _, part := range parts {
		halves = slices.Grow(halves, len(part))
		for _, number := range part {
			halves = append(halves, float16.Fromfloat32(number))
		}
	}
	return halves
}

func unnamedLabels(model *checkpoint.Checkpoint) error {
	return fmt.Errorf(`%s calls its labels LABEL_0, LABEL_1 and so on; copy it to a folder and name them in its config.json, `+
		`as in "id2label": {"0": "O", "1": "B-PER", "2": "I-PER"}`, model.Name)
}
