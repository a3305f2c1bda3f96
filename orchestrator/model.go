package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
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
	options   ModelOptions
	task      corpus.Task
	labels    []string
	tagger    *checkpoint.Checkpoint // nil if the view needs no encoder
	sources   []*source
	aligner   *labels.Aligner // for a tagger that polyview didn't train
	part      network.Part
	predictor *network.Predictor
}

// OpenModel loads a model that polyview trained, or any supported token-classification
// checkpoint, from a folder or by Hugging Face name.
func OpenModel(ctx context.Context, name string, options ModelOptions) (*Model, error) {
	var c checks
	options.check(&c)
	oneOf(&c, "--view", options.View, "", TargetView, SourcesView)
	if err := c.err(); err != nil {
		return nil, err
	}
	if err := options.selectDevice(ctx); err != nil {
		return nil, err
	}
	snapshot, made, err := options.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	hasTarget, hasSources := made == nil || made.Encoder != nil, made != nil && made.Level != ""
	if options.View == TargetView && !hasTarget || options.View == SourcesView && !hasSources {
		return nil, fmt.Errorf("%s has no %s view; leave out --view", name, options.View)
	}

	m := &Model{options: options, part: network.Target}
	var views network.Network
	if hasTarget {
		if views, err = m.loadTagger(name, snapshot, made); err != nil {
			return nil, err
		}
	}
	if options.View == SourcesView && views.Imported != nil {
		return nil, fmt.Errorf("%s is an ONNX model, which has only the target view; leave out --view", name)
	}
	if options.View == SourcesView || !hasTarget {
		if options.LabelMap != "" {
			return nil, UsageError("--label-map is for the target view; the sources' labels are mapped as they were in training")
		}
		m.task, m.labels, m.part = made.Task, made.Labels, network.Aggregated
		if views.Sources, err = m.loadSources(ctx, snapshot.Dir, made); err != nil {
			return nil, err
		}
	}
	views.Head = task.HeadFor(m.task)
	decoder := task.NewDecoder(m.task, m.labels, options.Decode)
	if m.predictor, err = views.Predictor(ctx, options.runtime(), decoder, m.part); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	m.predictor.Aligner = m.aligner
	return m, nil
}

func (m *Model) loadTagger(name string, snapshot hub.Snapshot, made *manifest) (_ network.Network, err error) {
	if m.tagger, err = checkpoint.OpenSnapshot(name, snapshot); err != nil {
		return network.Network{}, err
	}
	if err := m.tagger.CheckTagger(); err != nil {
		return network.Network{}, err
	}
	if err := m.chooseLabels(name, made); err != nil {
		return network.Network{}, err
	}
	if m.tagger.IsONNX() {
		m.options.noteOwnPrecision(name)
	}
	return network.Load(m.tagger, m.options.Precision)
}

// chooseLabels settles the tagger's task, and the labels that it gives.
func (m *Model) chooseLabels(name string, made *manifest) error {
	renamer, err := readLabelMap(m.options.LabelMap)
	if err != nil {
		return err
	}
	if made != nil && task.HeadFor(made.Task) != m.tagger.Head {
		return fmt.Errorf("%s: its %s and its config.json are of different models", name, manifestFile)
	}
	m.task = taskOf(m.tagger, made, renamer)
	m.labels = renamer.rename(m.task, name, m.tagger.Labels)
	asTrained := slices.Equal(m.labels, m.tagger.Labels)
	if asTrained && made != nil {
		return nil
	}
	if err := checkNamed(name, m.task, m.labels); err != nil || asTrained && m.task != corpus.NER {
		return err
	}
	if m.task == corpus.Dep {
		return UsageError("--label-map can't rename a parser's own relations, only those of a source in transfer")
	}
	renamed := m.labels // in any tag scheme, and perhaps several under one name
	m.labels = labels.Shared(m.task, renamed)
	mapping, err := labels.Map(m.task, renamed, m.labels)
	if err != nil {
		return fmt.Errorf("%s has no labels but %v", name, m.labels)
	}
	m.aligner = new(labels.NewAligner(m.task, mapping, m.labels, made != nil))
	return nil
}

// taskOf tells a community tagger's task from its labels.
func taskOf(model *checkpoint.Checkpoint, made *manifest, renamer labelMap) corpus.Task {
	switch {
	case model.Head == task.Parser:
		return corpus.Dep
	case made != nil:
		return made.Task
	default:
		return labels.TaskOf(renamer.rename(corpus.NER, model.Name, model.Labels))
	}
}

// Task returns what the model tags.
func (m *Model) Task() corpus.Task { return m.task }

// Labels returns the tags that the model can give.
func (m *Model) Labels() []string { return slices.Clone(m.labels) }

// Tag labels every word of each sentence, however long. A parser's labels are relations, and come with heads.
func (m *Model) Tag(ctx context.Context, sentences [][]string) ([]corpus.Prediction, error) {
	return m.tag(ctx, sentences, m.options.taggingStage)
}

// tag calls stage once the sources have run, for the function that counts tagged sentences.
func (m *Model) tag(ctx context.Context, sentences [][]string, stage func(total int) (advance func(int))) (predictions []corpus.Prediction, err error) {
	var filled []*sentence
	var places []int
	for place, words := range sentences {
		if len(words) > 0 {
			filled, places = append(filled, &sentence{Sentence: corpus.Sentence{Words: words}}), append(places, place)
		}
	}
	release, err := m.runSources(ctx, filled)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()

	predictions = make([]corpus.Prediction, len(sentences))
	advance := stage(len(filled))
	err = m.predictor.Predict(ctx, examplesOf(filled, m.tagger), func(i int, predicted network.Predicted) {
		predictions[places[i]] = predicted.Views[m.part]
		advance(1)
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}

// Close frees the model.
func (m *Model) Close() error { return m.predictor.Close() }
