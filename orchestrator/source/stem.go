package source

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
)

// mostOnAStem bounds the models that are in memory together.
const mostOnAStem = 8

// stem is the lowest layers that some models have in common, and compute once.
// A model that shares nothing has a stem of its own, with no layers.
type stem struct {
	layers int
	models []*model

	busy   sync.Mutex // guards the models too
	frozen map[graphs.Precision]*network.Lower
}

func newStem(layers int, models ...*model) {
	s := &stem{layers: layers, models: models, frozen: map[graphs.Precision]*network.Lower{}}
	for _, m := range models {
		m.stem = s
	}
}

// shareStems gives each model a stem. It takes first the one that saves the most layers.
func shareStems(models []*model) {
	for len(models) > 0 {
		layers, sharing := bestStem(models)
		newStem(layers, sharing...)
		models = slices.DeleteFunc(slices.Clone(models), func(m *model) bool { return slices.Contains(sharing, m) })
	}
}

func bestStem(models []*model) (layers int, sharing []*model) {
	sharing = models[:1]
	for _, candidate := range models {
		for layer, fingerprint := range candidate.layers {
			alike := slices.DeleteFunc(slices.Clone(models), func(m *model) bool { return !slices.Contains(m.layers, fingerprint) })
			alike = alike[:min(len(alike), mostOnAStem)]
			if (layer+1)*(len(alike)-1) > layers*(len(sharing)-1) && fitTogether(alike) {
				layers, sharing = layer+1, alike
			}
		}
	}
	return layers, sharing
}

func fitTogether(models []*model) bool {
	var total int64
	for _, m := range models {
		total += m.weightBytes
	}
	return host.CheckMemory(total) == nil
}

// load opens the stem's graph from a model's network, unless it is open in that one's precision.
func (s *stem) load(ctx context.Context, h host.Host, from network.Network) error {
	if s.frozen[from.Target.Precision] != nil {
		return nil
	}
	lower, err := from.FreezeLower(ctx, h.Runtime)
	if err == nil {
		s.frozen[from.Target.Precision] = lower
	}
	return err
}

// release closes the graphs that no model stands on.
func (s *stem) release() (err error) {
	for precision, lower := range s.frozen {
		if !slices.ContainsFunc(s.models, func(m *model) bool { return m.isLoadedIn(precision) }) {
			err = errors.Join(err, lower.Close())
			delete(s.frozen, precision)
		}
	}
	return err
}
