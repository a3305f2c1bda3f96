package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// model is a source that is a checkpoint or an ONNX file.
type model struct {
	about About
	host  host.Host
	use   Use

	busy      sync.Mutex
	shelf     *store.Shelf     // once it has been needed
	frozen    *network.Frozen  // while its weights are in memory
	precision graphs.Precision // of frozen
	verdicts  store.Verdicts
	announced bool
}

func openModel(ctx context.Context, h host.Host, use Use, name string) (*model, error) {
	opened, err := h.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := opened.CheckTagger(); err != nil {
		return nil, err
	}
	made, err := folder.ReadManifest(opened.Snapshot.Dir)
	if err != nil {
		return nil, err
	}
	about := About{Name: name, Head: opened.Head, Labels: opened.Labels, Model: opened}
	about.Hidden, about.IOB2 = opened.Config.Hidden, made != nil
	if opened.Head.Roles() > 0 {
		about.Biaffine, err = opened.RelationWeights()
		if err != nil {
			return nil, err
		}
	}
	about.Fingerprint, err = opened.Fingerprint()
	return &model{about: about, host: h, use: use, verdicts: store.Verdicts{}}, err
}

func (m *model) About() About { return m.about }

func (m *model) Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	m.busy.Lock()
	defer m.busy.Unlock()
	if len(sentences) == 0 {
		return nil, nil
	}
	if m.use == Tagging && m.host.Store == "" {
		return m.labelInMemory(ctx, sentences)
	}
	if err := m.fill(ctx, dataset.InMemory(sentences), Shard{}); err != nil {
		return nil, err
	}
	keys := make([]store.Key, len(sentences))
	for i, words := range sentences {
		keys[i] = store.KeyOf(words)
	}
	if m.use == Tagging {
		return m.shelf.Copy(keys)
	}
	return m.shelf.Get(keys)
}

func (m *model) labelInMemory(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	err := m.checkOn(ctx, dataset.InMemory(sentences))
	if err == nil {
		err = m.load(ctx, m.arithmetic().Precision)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.about.Name, err)
	}
	return m.read(ctx, network.Examples(sentences, m.about.Model), func(int) {})
}

// load opens the model's graph, unless it is open in that precision.
func (m *model) load(ctx context.Context, precision graphs.Precision) error {
	if m.frozen != nil && m.precision == precision {
		return nil
	}
	weights, err := m.about.Model.WeightBytes()
	if err := errors.Join(err, m.unload(), host.CheckMemory(weights)); err != nil {
		return err
	}
	loaded, err := network.Load(m.about.Model, precision)
	if err != nil {
		return err
	}
	parts := []network.Part{network.Target, network.SentenceState, network.WordStates}
	if m.about.Head.Roles() > 0 {
		parts = append(parts, network.Roles)
	}
	m.precision = precision
	m.frozen, err = loaded.Freeze(ctx, m.host.Runtime, parts...)
	return err
}

func (m *model) unload() error {
	frozen := m.frozen
	if frozen == nil {
		return nil
	}
	m.frozen = nil
	return frozen.Close()
}

func (m *model) read(ctx context.Context, examples []network.Example, advance func(int)) ([]aggregation.SoftLabels, error) {
	labels := make([]aggregation.SoftLabels, len(examples))
	return labels, m.frozen.Read(ctx, examples, func(i int, reading network.Reading) error {
		states := slices.Concat(reading[network.SentenceState], reading[network.WordStates])
		labels[i] = aggregation.SoftLabels{Probabilities: reading[network.Target], States: graphs.Halve(states), Roles: graphs.Halve(reading[network.Roles])}
		advance(1)
		return nil
	})
}

// stored describes the source to the store.
func (m *model) stored() store.Source {
	a, snapshot := m.about, m.about.Model.Snapshot
	return store.Source{
		Fingerprint: a.Fingerprint, Name: cmp.Or(snapshot.Name, host.RealPath(snapshot.Dir)),
		Labels: len(a.Labels), Hidden: a.Hidden, Roles: a.Head.Roles(),
	}
}

func (m *model) Rest() error {
	m.busy.Lock()
	defer m.busy.Unlock()
	return m.unload()
}

func (m *model) Close() error {
	if m.shelf == nil {
		return m.Rest()
	}
	return errors.Join(m.Rest(), m.shelf.Close())
}
