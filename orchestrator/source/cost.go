package source

import (
	"context"
	"errors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/store"
)

// Cost assumes that the model will pass a check that is due.
func (m *model) Cost(ctx context.Context, clock host.Clock, sentences [][]string) (cost Cost, err error) {
	dir, err := m.host.StoreDir()
	if err != nil {
		return Cost{}, err
	}
	stored, config := m.stored(), m.about.Model.Config
	future := &model{about: m.about, host: m.host, verdicts: store.ReadVerdicts(dir, stored)}
	held, err := store.Held(dir, stored, future.trusts)
	if err != nil {
		return Cost{}, err
	}
	var lacking sample
	pieces := 0
	for _, words := range sentences {
		key := store.KeyOf(words)
		if held[key] {
			continue
		}
		held[key] = true
		lacking.offer(key, words)
		pieces += m.about.Model.Encode(words).Pieces()
		cost.StoreBytes += stored.Bytes(len(words))
	}
	if pieces == 0 {
		return Cost{}, nil
	}
	precision, checked := future.arithmetic().Precision, 0
	if future.awaitsVerdict() && lacking.isWorthChecking() {
		precision, checked = m.host.FastPrecision(), 2*sampleWords // a word has up to about two pieces
	}
	checking, checkErr := clock.Forward(ctx, config, graphs.FP32, checked)
	if m != m.stem.models[0] {
		config.Layers -= m.stem.layers
	}
	reading, readErr := clock.Forward(ctx, config, precision, checked+pieces)
	cost.Time = checking + reading
	cost.MemoryBytes = m.weightBytes
	return cost, errors.Join(checkErr, readErr)
}
