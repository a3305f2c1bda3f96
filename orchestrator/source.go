package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/store"
	"github.com/polyview/polyview/runtime"
)

// source is a frozen model. Its weights are in memory only while it extracts.
type source struct {
	aggregation.Source
	checkpoint  *checkpoint.Checkpoint
	labels      []string // as the label map names them
	fingerprint string
	shelf       *store.Shelf
	// exact makes float32 the default, as it is for tagging.
	exact bool
}

// openSources returns those that it could open, and the problems of all the others.
func (o Options) openSources(ctx context.Context, names []string) (sources []*source, problems error) {
	for _, name := range names {
		opened, err := o.openSource(ctx, name)
		if problems = errors.Join(problems, err); err == nil {
			sources = append(sources, opened)
		}
	}
	return sources, problems
}

func (o Options) openSource(ctx context.Context, name string) (*source, error) {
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
	s := &source{checkpoint: model, Source: aggregation.Source{Hidden: model.Config.Hidden, IOB2: made != nil}}
	if model.Head == task.Parser {
		if s.Biaffine, err = model.RelationWeights(); err != nil {
			return nil, err
		}
	}
	s.fingerprint, err = model.Fingerprint()
	return s, err
}

// label gives the sentences every source's soft labels, which stay valid until closeSources.
func (o Options) label(ctx context.Context, sources []*source, sentences []*sentence) error {
	if len(sentences) == 0 {
		return nil
	}
	text := func(yield func([]string, error) bool) {
		for i := 0; i < len(sentences) && yield(sentences[i].Words, nil); i++ {
		}
	}
	for _, source := range sources {
		if err := o.fill(ctx, source, text, Shard{}); err != nil {
			return err
		}
		for _, s := range sentences {
			soft, err := source.shelf.Get(store.KeyOf(s.Words))
			if err != nil {
				return err
			}
			s.soft = append(s.soft, soft)
		}
	}
	return nil
}

// stored describes the source to the store.
func (s *source) stored() store.Source {
	model := s.checkpoint
	stored := store.Source{Fingerprint: s.fingerprint, Name: model.Snapshot.Name, Labels: len(model.Labels), Hidden: s.Hidden}
	if stored.Name == "" {
		stored.Name = realPath(model.Snapshot.Dir)
	}
	if model.Head == task.Parser {
		stored.Roles = task.RolesWidth
	}
	return stored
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
