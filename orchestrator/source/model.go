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
	shelf     *store.Shelf    // once it has been needed
	frozen    *network.Frozen // while its weights are in memory
	precision graphs.Precision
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
	return &model{about: about, host: h, use: use}, err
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
	labels := make([]aggregation.SoftLabels, len(sentences))
	for i, words := range sentences {
		soft, err := m.shelf.Get(store.KeyOf(words))
		if err != nil {
			return nil, err
		}
		labels[i] = soft
	}
	return labels, nil
}

func (m *model) labelInMemory(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	if err := m.load(ctx, sample{}); err != nil {
		return nil, fmt.Errorf("%s: %w", m.about.Name, err)
	}
	return m.read(ctx, network.Examples(sentences, m.about.Model), func(int) {})
}

// load opens the model's graph, unless it is open. The sample is of the text that it will read.
func (m *model) load(ctx context.Context, text sample) error {
	if m.frozen != nil {
		return nil
	}
	loaded, err := network.Load(m.about.Model, graphs.FP32)
	if err != nil {
		return err
	}
	// An ONNX model has one precision, its own. The store finds its labels under the one that was asked for.
	m.precision = cmp.Or(m.host.AskedPrecision(), graphs.FP32)
	if m.about.Model.IsONNX() {
		NoteOwnPrecision(m.host, m.about.Name)
	} else {
		m.precision, err = m.choosePrecision(ctx, loaded, text)
		if err != nil {
			return err
		}
		loaded.Target.Precision = m.precision
	}
	parts := []network.Part{network.Target, network.SentenceState, network.WordStates}
	if m.about.Head.Roles() > 0 {
		parts = append(parts, network.Roles)
	}
	m.frozen, err = loaded.Freeze(ctx, m.host.Runtime, parts...)
	return err
}

// NoteOwnPrecision tells a user who asked for a precision that an ONNX model ignores it.
func NoteOwnPrecision(h host.Host, model string) {
	if h.AskedPrecision() != "" {
		h.Say("%s is an ONNX model and runs as it is, whatever --precision says", model)
	}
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

func (m *model) Cost(ctx context.Context, clock host.Clock, sentences [][]string) (cost Cost, err error) {
	dir, err := m.host.StoreDir()
	if err != nil {
		return Cost{}, err
	}
	stored, config := m.stored(), m.about.Model.Config
	held, err := store.Held(dir, stored, m.host.AskedPrecision())
	if err != nil {
		return Cost{}, err
	}
	pieces, offered := 0, 0
	for _, words := range sentences {
		offered += len(words)
		if key := store.KeyOf(words); !held[key] {
			held[key] = true
			pieces += m.about.Model.Encode(words).Pieces()
			cost.StoreBytes += stored.Bytes(len(words))
		}
	}
	if pieces == 0 {
		return Cost{}, nil
	}
	precision, checked := cmp.Or(m.host.AskedPrecision(), graphs.FP32), 0
	if m.about.Model.IsONNX() {
		precision = graphs.FP32
	} else if m.checksPrecision(offered) {
		precision, checked = m.host.FastPrecision(), 2*sampleWords
	}
	checking, checkErr := clock.Forward(ctx, config, graphs.FP32, checked)
	reading, readErr := clock.Forward(ctx, config, precision, pieces)
	cost.Time = checking + reading
	cost.MemoryBytes, err = m.about.Model.WeightBytes()
	return cost, errors.Join(checkErr, readErr, err)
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
	frozen := m.frozen
	if frozen == nil {
		return nil
	}
	m.frozen = nil
	return frozen.Close()
}

func (m *model) Close() error {
	if m.shelf == nil {
		return m.Rest()
	}
	return errors.Join(m.Rest(), m.shelf.Close())
}
