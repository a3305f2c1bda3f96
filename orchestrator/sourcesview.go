package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint"
)

// loadSources rebuilds a stored model's aggregated view, from the very sources that it was trained with.
func (m *Model) loadSources(ctx context.Context, dir string, made *manifest) (_ *aggregation.View, err error) {
	view := &aggregation.View{Task: made.Task, Labels: made.Labels, Level: made.Level, SharedAttention: made.SharedAttention}
	var names []string
	for _, stored := range made.Sources {
		names, view.Sources = append(names, stored.model(dir)), append(view.Sources, stored.Source)
	}
	if given := m.options.Sources; len(given) == len(names) {
		names = given
	} else if len(given) > 0 {
		return nil, UsageError(fmt.Sprintf("the model has %d sources; give --source for all of them or for none", len(names)))
	}
	const remedy = "name the model's sources with --source, in the order of its " + manifestFile
	if m.sources, err = m.options.openSources(ctx, names); err != nil {
		return nil, fmt.Errorf("%w; if it has moved, %s", err, remedy)
	}
	for k, source := range m.sources {
		stored := made.Sources[k]
		if source.fingerprint != stored.Fingerprint || source.Hidden != stored.Hidden || len(source.checkpoint.Labels) != len(stored.Mapping) {
			return nil, fmt.Errorf("%s is not the source that the model was trained with; %s", names[k], remedy)
		}
		view.Sources[k].Biaffine = source.Biaffine
	}
	return view, m.loadAggregator(view, filepath.Join(dir, aggregatorFile))
}

func (m *Model) loadAggregator(view *aggregation.View, path string) error {
	if !view.Level.Learns() {
		return nil
	}
	stored, err := checkpoint.ReadTensors(path)
	if err = errors.Join(err, view.Initialize(m.tagger.Config.Hidden)); err != nil {
		return err
	}
	for name, fresh := range view.Weights {
		if !slices.Equal(stored[name].Dims, fresh.Dims) {
			return fmt.Errorf("%s belongs to another model: it has no %s of shape %v", path, name, fresh.Dims)
		}
	}
	view.Weights = stored
	return nil
}

// runSources gives the sentences the soft labels that the view reads, until release is called.
// Text that is only being tagged leaves nothing behind, unless a store was named.
func (m *Model) runSources(ctx context.Context, sentences []*sentence) (release func() error, err error) {
	options, scratch := m.options.Options, ""
	if len(m.sources) > 0 && options.Store == "" {
		if scratch, err = os.MkdirTemp("", "polyview-store-"); err != nil {
			return nil, err
		}
		options.Store = scratch
	}
	sources := make([]*source, len(m.sources)) // each call has shelves of its own
	for k, shared := range m.sources {
		sources[k] = new(*shared)
		sources[k].exact = true
	}
	release = func() error { return errors.Join(closeSources(sources), os.RemoveAll(scratch)) }
	if err := options.label(ctx, sources, sentences); err != nil {
		return nil, errors.Join(err, release())
	}
	return release, nil
}
