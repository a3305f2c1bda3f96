package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// team is some models of one stem, which read a text together.
type team []*model

// teamOf returns the models of the set that have the same stem as one of them.
func (s Set) teamOf(one *model) (t team) {
	for _, source := range s {
		if m, isModel := source.(*model); isModel && m.stem == one.stem {
			t = append(t, m)
		}
	}
	return t
}

func (t team) String() string {
	names := make([]string, len(t))
	for k, m := range t {
		names[k] = m.about.Name
	}
	return strings.Join(names, ", ")
}

// byPrecision divides the team, since layers are shared only in one precision.
func (t team) byPrecision() (parts []team) {
	for _, m := range t {
		at := slices.IndexFunc(parts, func(part team) bool { return part[0].arithmetic() == m.arithmetic() })
		if at < 0 {
			parts = append(parts, team{m})
		} else {
			parts[at] = append(parts[at], m)
		}
	}
	return parts
}

// label returns each model's soft labels.
func (t team) label(ctx context.Context, sentences [][]string) (map[Source][]aggregation.SoftLabels, error) {
	first := t[0]
	first.stem.busy.Lock()
	defer first.stem.busy.Unlock()
	labels := map[Source][]aggregation.SoftLabels{}
	if len(sentences) == 0 {
		return labels, nil
	}
	if first.use == Tagging && first.host.Store == "" {
		return t.labelInMemory(ctx, sentences)
	}
	if err := t.fill(ctx, dataset.InMemory(sentences), Shard{}); err != nil {
		return nil, err
	}
	for _, m := range t {
		shelved, err := m.fromShelf(sentences)
		if err != nil {
			return nil, err
		}
		labels[m] = shelved
	}
	return labels, nil
}

func (t team) labelInMemory(ctx context.Context, sentences [][]string) (map[Source][]aggregation.SoftLabels, error) {
	for _, m := range t {
		if err := m.checkOn(ctx, dataset.InMemory(sentences)); err != nil {
			return nil, fmt.Errorf("%s: %w", m.about.Name, err)
		}
	}
	labels, examples := map[Source][]aggregation.SoftLabels{}, network.Examples(sentences, t[0].about.Model)
	for _, part := range t.byPrecision() {
		read, err := part.read(ctx, part[0].arithmetic().Precision, examples, func(int) {})
		if err != nil {
			return nil, fmt.Errorf("%v: %w", part, err)
		}
		for k, m := range part {
			labels[m] = read[k]
		}
	}
	return labels, nil
}

func (t team) load(ctx context.Context, precision graphs.Precision) error {
	for _, m := range t {
		if err := m.load(ctx, precision); err != nil {
			return err
		}
	}
	return nil
}

// read returns the soft labels by model, then by example. Once the team is loaded, it is safe for concurrent use.
func (t team) read(ctx context.Context, precision graphs.Precision, examples []network.Example, advance func(int)) ([][]aggregation.SoftLabels, error) {
	if err := t.load(ctx, precision); err != nil {
		return nil, err
	}
	uppers, labels := make([]*network.Frozen, len(t)), make([][]aggregation.SoftLabels, len(t))
	for k, m := range t {
		uppers[k], labels[k] = m.frozen, make([]aggregation.SoftLabels, len(examples))
	}
	err := network.ReadSoftLabels(ctx, t[0].stem.frozen[precision], uppers, examples, func(k, i int, soft aggregation.SoftLabels) {
		labels[k][i] = soft
		if k == len(t)-1 {
			advance(1)
		}
	})
	return labels, err
}
