// Package source owns the kinds of source, and the extraction of their soft labels into the store.
package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// Source is anything that gives distributions for sentences. It is safe for concurrent use.
type Source interface {
	About() About
	// Label returns each sentence's soft labels. They are read-only, and valid until Close.
	Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error)
	// Cost tells what Label would take, and changes nothing.
	Cost(ctx context.Context, clock host.Clock, sentences [][]string) (Cost, error)
	// Rest frees what the next Label can load again.
	Rest() error
	Close() error
}

// About is what is known of a source before it runs.
type About struct {
	// Name is as the user gave it, and Fingerprint stands for all that decides its output.
	Name, Fingerprint string
	Head              task.Head
	// Labels are its own.
	Labels []string
	// Source lacks the Mapping, which depends on the target.
	aggregation.Source
	// Listed is a word list's type.
	Listed string
	// Model is nil for a source that is no checkpoint.
	Model *checkpoint.Checkpoint
}

// Cost is what labelling some sentences takes.
type Cost struct {
	Time                    time.Duration
	StoreBytes, MemoryBytes int64
}

// Use says what a job wants its sources for.
type Use int

const (
	// Teaching keeps soft labels in the store, and reads them from there.
	Teaching Use = iota
	// Tagging passes through a text once. It leaves nothing behind unless a store was named.
	Tagging
)

// Set is a job's sources, in order.
type Set []Source

// Open is OpenFor for models alone.
func Open(ctx context.Context, h host.Host, use Use, names []string) (Set, error) {
	return OpenFor(ctx, h, use, "", names, nil)
}

// OpenFor returns the sources that it could open, and the problems of all the others. files may say how to read
// those that are files of predictions, each of which needs [Fit] or [Restore] before it labels.
func OpenFor(ctx context.Context, h host.Host, use Use, job corpus.Task, names []string, files []corpus.File) (set Set, problems error) {
	var models []*model
	for _, name := range names {
		if IsFile(name) {
			file := corpus.File{Path: name}
			if at := slices.IndexFunc(files, func(given corpus.File) bool { return given.Path == name }); at >= 0 {
				file = files[at]
			}
			opened, err := openPredictions(file, taskOf(file, job))
			problems = errors.Join(problems, err)
			if err == nil {
				set = append(set, opened)
			}
			continue
		}
		opened, err := openModel(ctx, h, use, name)
		problems = errors.Join(problems, err)
		if err == nil {
			set, models = append(set, opened), append(models, opened)
		}
	}
	if !h.Runtime.Device.CUDA { // where copying the states to and fro would cost more than the layers
		shareStems(models)
	}
	return set, problems
}

// taskOf makes a file a parser for UD if it has trees, and else a tagger.
func taskOf(file corpus.File, job corpus.Task) corpus.Task {
	if job != corpus.UD {
		return job
	}
	if _, _, err := corpus.ReadPredictions(file, corpus.Dep); err == nil {
		return corpus.Dep
	}
	return corpus.POS
}

// Label returns the soft labels by sentence, then by source.
func (s Set) Label(ctx context.Context, sentences [][]string) ([][]aggregation.SoftLabels, error) {
	all, bySource := make([][]aggregation.SoftLabels, len(sentences)), map[Source][]aggregation.SoftLabels{}
	for _, source := range s {
		if _, done := bySource[source]; !done {
			labels, err := s.labelWithTeam(ctx, source, sentences)
			if err != nil {
				return nil, err
			}
			maps.Copy(bySource, labels)
		}
		for i, soft := range bySource[source] {
			all[i] = append(all[i], soft)
		}
	}
	return all, nil
}

// labelWithTeam returns the soft labels of a source, and of those that share layers with it.
func (s Set) labelWithTeam(ctx context.Context, source Source, sentences [][]string) (map[Source][]aggregation.SoftLabels, error) {
	m, isModel := source.(*model)
	if !isModel {
		soft, err := source.Label(ctx, sentences)
		return map[Source][]aggregation.SoftLabels{source: soft}, err
	}
	labels, err := s.teamOf(m).label(ctx, sentences)
	for ran := range labels {
		if m.rests {
			err = errors.Join(err, ran.Rest())
		}
	}
	return labels, err
}

// Cost adds up what the sources take, one after the other.
func (s Set) Cost(ctx context.Context, clock host.Clock, sentences [][]string) (total Cost, err error) {
	for _, source := range s {
		cost, err := source.Cost(ctx, clock, sentences)
		if err != nil {
			return Cost{}, err
		}
		total = Cost{total.Time + cost.Time, total.StoreBytes + cost.StoreBytes, max(total.MemoryBytes, cost.MemoryBytes)}
	}
	return total, nil
}

// Close closes every source.
func (s Set) Close() (err error) {
	for _, source := range s {
		err = errors.Join(err, source.Close())
	}
	return err
}
