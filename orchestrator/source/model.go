package source

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/store"
)

// model is a source that is a checkpoint or an ONNX file.
type model struct {
	about       About
	host        host.Host
	use         Use
	rests       bool // after each text, since training needs the memory
	weightBytes int64
	layers      []string // the fingerprint of each one's output, but the last's
	newStamp    string   // of its files, if the store is yet to learn it
	stem        *stem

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
	m, err := newModel(h, use, about)
	if err != nil {
		return nil, err
	}
	return m, m.identify()
}

// identify hashes the weights, unless the store remembers them.
func (m *model) identify() (err error) {
	stamp := m.about.Model.Stamp()
	if dir, err := m.host.StoreDir(); err == nil && stamp != "" {
		if recalled, known := store.Recall(dir, stamp); known {
			m.about.Fingerprint, m.layers = recalled.Whole, recalled.Layers
			return nil
		}
	}
	m.about.Fingerprint, m.layers, err = m.about.Model.Fingerprints()
	if m.about.Model.Stamp() == stamp {
		m.newStamp = stamp
	}
	return err
}

// newModel returns one that shares no layer.
func newModel(h host.Host, use Use, about About) (*model, error) {
	weightBytes, err := about.Model.WeightBytes()
	m := &model{about: about, host: h, use: use, rests: use == Teaching, weightBytes: weightBytes, verdicts: store.Verdicts{}}
	newStem(0, m)
	return m, err
}

func (m *model) About() About { return m.about }

func (m *model) Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	labels, err := team{m}.label(ctx, sentences)
	return labels[m], err
}

func (m *model) fromShelf(sentences [][]string) ([]aggregation.SoftLabels, error) {
	keys := make([]store.Key, len(sentences))
	for i, words := range sentences {
		keys[i] = store.KeyOf(words)
	}
	if m.use == Tagging {
		return m.shelf.Copy(keys)
	}
	return m.shelf.Get(keys)
}

func (m *model) isLoadedIn(precision graphs.Precision) bool {
	return m.frozen != nil && m.precision == precision
}

// load opens the model's graph, unless it is open in that precision.
func (m *model) load(ctx context.Context, precision graphs.Precision) error {
	if m.isLoadedIn(precision) {
		return nil
	}
	if err := errors.Join(m.unload(), host.CheckMemory(m.weightBytes)); err != nil {
		return err
	}
	loaded, err := network.Load(m.about.Model, precision)
	if err != nil {
		return err
	}
	if m.stem.layers > 0 {
		loaded.Target.Skipped = m.stem.layers
		if err := m.stem.load(ctx, m.host, loaded); err != nil {
			return err
		}
	}
	m.precision = precision
	m.frozen, err = loaded.FreezeSource(ctx, m.host.Runtime)
	return err
}

func (m *model) unload() (err error) {
	if m.frozen != nil {
		err = m.frozen.Close()
		m.frozen = nil
	}
	return errors.Join(err, m.stem.release())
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
	m.stem.busy.Lock()
	defer m.stem.busy.Unlock()
	return m.unload()
}

func (m *model) Close() error {
	if m.shelf == nil {
		return m.Rest()
	}
	return errors.Join(m.Rest(), m.shelf.Close())
}

// Unstored returns the same sources in a form that leaves the store alone, and keeps nothing open after a Rest.
func (s Set) Unstored() Set {
	unstored := slices.Clone(s)
	for k, source := range s {
		if m, isModel := source.(*model); isModel {
			apart := &model{about: m.about, host: m.host.Quiet(), use: Tagging, rests: true, weightBytes: m.weightBytes, verdicts: store.Verdicts{}}
			apart.host.Store = ""
			newStem(0, apart)
			unstored[k] = apart
		}
	}
	return unstored
}
