package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/cutter"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
)

// View says which of a model's views gives the tags.
type View string

// The views.
const (
	TargetView  View = "target"
	SourcesView View = "sources" // runs the model's sources on the text
)

// ModelOptions say how a model tags.
type ModelOptions struct {
	Options
	// View is by default the target view, if the model has one.
	View View
	// Sources replaces the places of the model's sources, in their order, if they have moved.
	Sources []string
	// LabelMap, if set, is a YAML file that renames a tagger's labels.
	LabelMap string
}

// Model tags or parses sentences. It is safe for concurrent use.
type Model struct {
	runner    infer.Runner
	reader    infer.Reader
	part      network.Part
	splitting *corpus.Splitting
	cutter    *cutter.Reader // nil if the rules alone split its text
	scheme    *ud.Scheme
}

// OpenModel loads a model that polyview trained, or any supported token-classification
// checkpoint, from a folder or by Hugging Face name. By default it runs in int8 if it was trained in that
// and the CPU is fast at it, and otherwise in float32. So a sentence's tags never depend on what the model has seen before.
func OpenModel(ctx context.Context, name string, options ModelOptions) (*Model, error) {
	found, err := options.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	return found.open(ctx, options, nil)
}

func (o ModelOptions) locate(ctx context.Context, name string) (located, error) {
	p := settings.Check(o.Options)
	p.Add("--view", settings.OneOf(cmp.Or(o.View, TargetView), TargetView, SourcesView))
	if err := p.Err(); err != nil {
		return located{}, err
	}
	return locate(ctx, host.New(o.Options), name)
}

// open takes the text that the model will read, if that is large enough to try a fast precision on.
func (l located) open(ctx context.Context, options ModelOptions, large dataset.Text) (_ *Model, err error) {
	l.host, err = l.host.SelectDevice(ctx)
	if err != nil {
		return nil, err
	}
	loaded, err := l.loadView(ctx, options, large != nil)
	if err != nil {
		return nil, err
	}
	if loaded.Target != nil && l.runsAsTrained() {
		loaded.Target.Precision = graphs.INT8
	} else if large != nil && loaded.Target != nil {
		loaded.Target.Precision, err = source.ChoosePrecision(ctx, l.host, loaded.Encoder, large)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.name, err)
		}
	}
	m := &Model{runner: loaded.runner(l.host), splitting: l.splitting(), scheme: loaded.Scheme, part: network.Target}
	if loaded.Sources != nil {
		m.part, m.scheme = network.Aggregated, nil
	}
	m.reader, err = m.runner.Open(ctx, loaded.Network, m.part)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.name, err)
	}
	m.reader.Aligner = loaded.aligner
	if m.cutter, err = l.openCutter(ctx, loaded.Network); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// runsAsTrained needs no check: every step of such a model's training ran through the same products.
func (l located) runsAsTrained() bool {
	return l.host.AskedPrecision() == "" && !l.scores && l.made != nil && l.made.TrainedIn == graphs.INT8 && l.host.Runtime.Target().Kernels
}

// Task returns what the model tags. That of one for [corpus.UD] is Dep or POS, and its predictions have a Morphology too.
func (m *Model) Task() corpus.Task { return m.runner.Task }

// Labels returns the tags that the model can give.
func (m *Model) Labels() []string { return slices.Clone(m.runner.Labels) }

// Splitting returns the rules by which raw text is split for the model, or nil for the default ones.
func (m *Model) Splitting() *corpus.Splitting { return m.splitting }

func (l located) splitting() *corpus.Splitting {
	if l.made == nil {
		return nil
	}
	return cmp.Or(l.made.Splitting, &corpus.Splitting{}) // the first releases stored none without labelled sentences
}

// Tag labels every word of each sentence, however long. A parser's labels are relations, and come with heads.
func (m *Model) Tag(ctx context.Context, sentences [][]string) ([]corpus.Prediction, error) {
	var filled []corpus.Sentence
	var places []int
	for place, words := range sentences {
		if len(words) > 0 {
			filled, places = append(filled, corpus.Sentence{Words: words}), append(places, place)
		}
	}
	said, err := m.tag(ctx, filled, m.runner.Host.Stage("tagging", len(filled)))
	if err != nil {
		return nil, err
	}
	predictions := make([]corpus.Prediction, len(sentences))
	for i, place := range places {
		predictions[place] = said[i]
	}
	return predictions, nil
}

// tag keeps the labels that the sentences have, even one that the model lacks.
func (m *Model) tag(ctx context.Context, sentences []corpus.Sentence, advance func(int)) ([]corpus.Prediction, error) {
	for _, s := range sentences {
		if len(m.runner.Sources) > 0 && !m.runner.Sources.Covers(s.Words) {
			return nil, fmt.Errorf("the model's sources are files of predictions, and none has the sentence %.60q; use the target view", strings.Join(s.Words, " "))
		}
	}
	predictions := make([]corpus.Prediction, len(sentences))
	err := m.reader.Read(ctx, sentences, func(i int, predicted network.Predicted) {
		predictions[i] = predicted.Views[m.part]
		for word, tag := range sentences[i].Tags {
			if tag != corpus.Open {
				predictions[i].Tags[word] = tag
			}
		}
		for word, known := range sentences[i].Morphology {
			predictions[i].Morphology[word] = keeping(known, predictions[i].Morphology[word])
		}
		advance(1)
	})
	return predictions, err
}

// keeping fills in only the cells that are empty or open. A column that the model lacks stays lacking.
func keeping(known, said corpus.Morphology) corpus.Morphology {
	choose := func(known, said string) string {
		if corpus.IsFilled(known) && said != "" {
			return known
		}
		return said
	}
	return corpus.Morphology{
		Lemma: choose(known.Lemma, said.Lemma), UPOS: choose(known.UPOS, said.UPOS),
		XPOS: choose(known.XPOS, said.XPOS), Features: choose(known.Features, said.Features),
	}
}

// Close frees the model.
func (m *Model) Close() error {
	err := errors.Join(m.reader.Close(), m.runner.Sources.Close())
	if m.cutter != nil {
		err = errors.Join(err, m.cutter.Close())
	}
	return err
}
