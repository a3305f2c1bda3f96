package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/source"
)

// located is a model whose folder has been found.
type located struct {
	host     host.Host
	name     string
	snapshot hub.Snapshot
	made     *folder.Manifest          // nil for a model that polyview didn't make
	gold     map[corpus.Task]eval.Test // the tagger is to give the labels of the one for its task, if any
	scores   bool                      // keeps to float32 by default, as the scores of its training did
	// hasOwnWords is set where no text is to be split by the model's cutter.
	hasOwnWords bool
}

func locate(ctx context.Context, h host.Host, name string) (located, error) {
	snapshot, err := h.Fetch(ctx, name)
	if err != nil {
		return located{}, err
	}
	made, err := folder.ReadManifest(snapshot.Dir)
	return located{host: h, name: name, snapshot: snapshot, made: made}, err
}

func (l located) hasTarget() bool  { return l.made == nil || l.made.Encoder != nil }
func (l located) hasSources() bool { return l.made != nil && l.made.Level != "" }

// loaded is a model's network, and what it takes to feed and decode it.
type loaded struct {
	network.Network
	task    corpus.Task
	labels  []string
	aligner *labels.Aligner // for a tagger that polyview didn't train
	sources source.Set
}

func (l loaded) runner(h host.Host) infer.Runner {
	r := infer.Runner{Host: h, Task: l.task, Labels: l.labels, Sources: l.sources}
	if l.Sources != nil {
		r.Aligned = l.Sources.Sources
	}
	return r
}

// loadView keeps the sources to float32 by default, unless they may round where they pass the check.
func (l located) loadView(ctx context.Context, options ModelOptions, mayRound bool) (model loaded, err error) {
	if options.View == TargetView && !l.hasTarget() || options.View == SourcesView && !l.hasSources() {
		return loaded{}, fmt.Errorf("%s has no %s view; leave out --view", l.name, options.View)
	}
	if l.hasTarget() && options.View != SourcesView {
		return l.loadTarget(options.LabelMap)
	}
	if options.LabelMap != "" {
		return loaded{}, UsageError("--label-map is for the target view; the sources' labels are mapped as they were in training")
	}
	if l.hasTarget() {
		model, err = l.loadTarget("")
	}
	if model.Imported != nil {
		err = fmt.Errorf("%s is an ONNX model, which has only the target view; leave out --view", l.name)
	}
	if err != nil {
		return loaded{}, err
	}
	if !mayRound {
		l.host.Precision = cmp.Or(l.host.AskedPrecision(), graphs.FP32)
	}
	return l.addSources(ctx, model, options.Sources)
}

func (l located) loadTarget(labelMap string) (loaded, error) {
	reader, err := checkpoint.OpenSnapshot(l.name, l.snapshot)
	if err == nil {
		err = reader.CheckTagger()
	}
	if err != nil {
		return loaded{}, err
	}
	model, err := l.chooseLabels(reader, labelMap)
	if err != nil {
		return loaded{}, err
	}
	if reader.IsONNX() {
		source.NoteOwnPrecision(l.host, reader)
	}
	model.Network, err = network.Load(reader, l.host.AskedPrecision())
	return model, err
}

// chooseLabels settles a tagger's task, and the labels that it gives.
func (l located) chooseLabels(reader *checkpoint.Checkpoint, labelMap string) (loaded, error) {
	renamer, err := source.ReadLabelMap(labelMap, nil)
	if err != nil {
		return loaded{}, err
	}
	if l.made != nil && task.HeadFor(l.made.Task) != reader.Head {
		return loaded{}, fmt.Errorf("%s: its %s and its config.json are of different models", l.name, folder.ManifestFile)
	}
	model := loaded{Network: network.Network{Encoder: reader}, task: taskOf(reader, l.made, renamer)}
	model.labels = renamer.Rename(model.task, l.name, reader.Labels)
	if mapped, ok := l.inGoldLabels(model); ok {
		return mapped, nil
	}
	asTrained := slices.Equal(model.labels, reader.Labels)
	if asTrained && l.made != nil {
		return model, nil
	}
	if err := source.CheckNamed(l.name, model.task, model.labels); err != nil || asTrained && labels.ArePlain(model.task, model.labels) {
		return model, err
	}
	if reader.Head == task.Parser {
		return loaded{}, UsageError("--label-map can't rename a parser's own relations, only those of a source in transfer")
	}
	renamed := model.labels // in any tag scheme, and perhaps several under one name
	model.labels = labels.Shared(model.task, renamed)
	mapping, err := labels.Map(model.task, renamed, model.labels)
	if err != nil {
		return loaded{}, fmt.Errorf("%s has no labels but %v", l.name, model.labels)
	}
	model.aligner = new(labels.NewAligner(model.task, mapping, model.labels, l.made != nil))
	return model, nil
}

// taskOf tells a community tagger's task from its labels.
func taskOf(model *checkpoint.Checkpoint, made *folder.Manifest, renamer source.LabelMap) corpus.Task {
	switch {
	case model.Head == task.Parser:
		return corpus.Dep
	case made != nil:
		return made.Task
	default:
		return labels.TaskOf(renamer.Rename(corpus.NER, model.Name, model.Labels))
	}
}

// addSources rebuilds a stored model's aggregated view, from the very sources that it was trained with.
// moved, if it has any, says where they are now.
func (l located) addSources(ctx context.Context, model loaded, moved []string) (loaded, error) {
	made := l.made
	view := &aggregation.View{Task: made.Task, Labels: made.Labels, Level: made.Level, SharedAttention: made.SharedAttention}
	for _, stored := range made.Sources {
		view.Sources = append(view.Sources, stored.Source)
	}
	names, err := l.sourceNames(ctx, moved)
	if err != nil {
		return loaded{}, err
	}
	sources, err := source.OpenFor(ctx, l.host.Quiet(), source.Tagging, made.Task, names, nil) // or they would report on every part of a file
	if err != nil {
		return loaded{}, fmt.Errorf("%w; if it has moved, %s", err, nameTheSources)
	}
	for k, opened := range sources {
		about, stored := opened.About(), made.Sources[k]
		if about.Fingerprint != stored.Fingerprint || about.Hidden != stored.Hidden || len(about.Labels) != len(stored.Mapping) {
			return loaded{}, fmt.Errorf("%s is not the source that the model was trained with; %s", names[k], nameTheSources)
		}
		sources[k], view.Sources[k].Biaffine = source.Restore(opened, stored.Source), about.Biaffine
	}
	model.task, model.labels, model.sources = made.Task, made.Labels, sources
	model.Heads, model.Sources = task.HeadsFor(made.Task).With(model.Scheme), view
	if !view.Level.Learns() {
		return model, nil
	}
	return model, loadAggregator(view, model.Encoder.Config.Hidden, filepath.Join(l.snapshot.Dir, folder.AggregatorFile))
}

func loadAggregator(view *aggregation.View, hidden int, path string) error {
	stored, err := checkpoint.ReadTensors(path)
	if err != nil {
		return err
	}
	view.Initialize(hidden)
	for name, fresh := range view.Weights {
		if !slices.Equal(stored[name].Dims, fresh.Dims) {
			return fmt.Errorf("%s belongs to another model: it has no %s of shape %v", path, name, fresh.Dims)
		}
	}
	view.Weights = stored
	return nil
}
