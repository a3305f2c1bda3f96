package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/store"
)

// survey is what a text asks of a source.
type survey struct {
	missing keySet
	bytes   int64 // that the missing sentences will take
	// sample is of all that the store lacks, so that every shard comes to the same verdict.
	sample sample
}

// prepare settles the model's precision, and returns the sentences that it must read.
func (m *model) prepare(ctx context.Context, text dataset.Text, shard Shard) (keySet, error) {
	dir, err := m.host.StoreDir()
	if err != nil {
		return nil, err
	}
	first := m.shelf == nil
	if first {
		if err := m.openShelf(dir); err != nil {
			return nil, err
		}
	}
	found, err := m.survey(ctx, text, shard)
	if err == nil && m.awaitsVerdict() && found.sample.isWorthChecking() {
		found, err = m.checkAndSurvey(ctx, text, shard, found.sample)
	}
	if err != nil {
		return nil, err
	}
	if m.shelf.Damaged > 0 {
		m.host.Say("source %s: removed %d damaged chunks from the store", m.about.Name, m.shelf.Damaged)
		m.shelf.Damaged = 0
	}
	if len(found.missing) == 0 {
		if first {
			m.host.Say("source %s: all soft labels are in the store", m.about.Name)
		}
		return nil, nil
	}
	m.announcePrecision()
	return found.missing, host.CheckDisks(host.DiskNeed{Dir: dir, Flag: "--store", Bytes: found.bytes})
}

func (m *model) openShelf(dir string) (err error) {
	m.shelf, err = store.Open(dir, m.stored())
	if err != nil {
		return err
	}
	if m.newStamp != "" {
		m.shelf.Remember(m.newStamp, m.layers)
	}
	m.verdicts = store.ReadVerdicts(dir, m.stored())
	return m.shelf.Admit(m.trusts)
}

// checkAndSurvey keeps the verdict before any label that rests on it. The store may then lack less than it did.
func (m *model) checkAndSurvey(ctx context.Context, text dataset.Text, shard Shard, drawn sample) (survey, error) {
	if err := m.check(ctx, drawn); err != nil {
		return survey{}, fmt.Errorf("%s: %w", m.about.Name, err)
	}
	m.shelf.Keep(m.verdicts[m.fast()])
	m.announcePrecision()
	if err := m.shelf.Admit(m.trusts); err != nil {
		return survey{}, err
	}
	return m.survey(ctx, text, shard)
}

// announcePrecision speaks once, as soon as there is something to say.
func (m *model) announcePrecision() {
	if m.announced {
		return
	}
	if m.about.Model.IsONNX() {
		NoteOwnPrecision(m.host, m.about.Model)
		m.announced = true
	} else if description := m.describePrecision(); description != "" {
		m.host.Say("source %s: %s", m.about.Name, description)
		m.announced = true
	}
}

func (m *model) survey(ctx context.Context, text dataset.Text, shard Shard) (survey, error) {
	found, stored := survey{missing: keySet{}}, m.stored()
	for words, err := range text {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return survey{}, err
		}
		key := store.KeyOf(words)
		if !m.shelf.Lists(key) {
			found.sample.offer(key, words)
		}
		if _, seen := found.missing[key]; seen || !shard.owns(key) {
			continue
		}
		held, err := m.shelf.Has(key)
		if err != nil {
			return survey{}, err
		}
		if !held {
			found.missing[key] = struct{}{}
			found.bytes += stored.Bytes(len(words))
		}
	}
	return found, nil
}
