package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

// makeModel trains and saves the model, unless the folder has it.
func (j job) makeModel(ctx context.Context) (model network.Network, history training.History, err error) {
	if j.out.Has(folder.ManifestFile) {
		return j.reload(ctx)
	}
	model = network.Network{Heads: task.HeadsFor(j.Task), Sources: j.NewView(nil)}
	if j.Trains() {
		model, history, err = j.Train(ctx)
		history.Adapted = j.keeping(history).kept.FromText()
	}
	if errors.Is(err, runtime.ErrNotFinite) {
		diverged := j.run
		diverged.Diverged = true
		err = errors.Join(fmt.Errorf("%w; try a lower --lr", err), j.out.Record(diverged))
	}
	if err != nil || j.scoresOnly {
		return model, history, err
	}
	return model, history, j.keeping(history).save(model, history)
}

// save writes the model folder. The manifest comes last, so a folder that has one is whole.
func (j job) save(model network.Network, history training.History) error {
	debug.FreeOSMemory() // the optimizer's, so that the system's cache of the new file can have it
	dir := string(j.out)
	m := folder.Manifest{FormatVersion: folder.Version, Task: j.Task, Method: string(j.name), Labels: j.Labels, Splitting: j.Data.Splitting}
	if model.Target != nil {
		learner := j.Recipe.Learners[history.Kept]
		m.Encoder, m.Settings, m.TrainedIn = new(folder.OriginOf(model.Encoder)), &learner.Settings, j.TrainedIn(model.Encoder.Config)
		if slices.Contains(j.method.Scopes, settings.Refining) {
			m.MultiView = &learner.MultiView
		}
		if err := model.Encoder.Save(dir, model.Head(), model.Target.Weights, j.Labels, model.Scheme); err != nil {
			return err
		}
	}
	if view := model.Sources; view != nil {
		m.Level, m.SharedAttention = view.Level, view.SharedAttention
		for k, source := range j.Sources {
			about := source.About()
			m.Sources = append(m.Sources, folder.Source{Origin: folder.OriginOf(about.Model), Fingerprint: about.Fingerprint, Source: j.Aligned[k]})
		}
		j.rememberSources()
	}
	if j.Recipe.Level.Learns() {
		if err := checkpoint.WriteTensors(j.out.Path(folder.AggregatorFile), model.Sources.Weights); err != nil {
			return err
		}
	}
	if err := checkpoint.WriteJSON(j.out.Path(folder.MetricsFile), j.newResult(history)); err != nil {
		return err
	}
	if err := checkpoint.WriteJSON(j.out.Path(folder.ManifestFile), m); err != nil {
		return err
	}
	j.Host.Say("the model is in %s", dir)
	return nil
}

// reload takes up a run that has saved its model. It was stopped while it scored it, or is now to close in another way.
func (j job) reload(ctx context.Context) (model network.Network, history training.History, err error) {
	j.Host.Say("resuming after training: the model in %s is complete", j.out)
	err = j.out.ReadMetrics(&history)
	j = j.keeping(history)
	model = network.Network{Heads: task.HeadsFor(j.Task).With(j.Scheme), Scheme: j.Scheme, Encoder: j.kept.Encoder, Sources: j.NewView(j.kept.Encoder)}
	if err := cmp.Or(err, j.checkSaved(ctx), j.updateSplitting()); err != nil || !j.Trains() {
		return model, history, err
	}
	saved, err := j.Host.Open(ctx, string(j.out))
	if err != nil {
		return model, history, err
	}
	weights, err := saved.TaggerWeights()
	model.Target = &encoder.Encoder{Config: saved.Config, Weights: weights}
	if err == nil && j.Recipe.Level.Learns() {
		model.Sources.Weights, err = checkpoint.ReadTensors(j.out.Path(folder.AggregatorFile))
	}
	return model, history, err
}

// updateSplitting gives a saved model the rules that the job now asks for.
func (j job) updateSplitting() error {
	m, err := folder.ReadManifest(string(j.out))
	if err != nil || j.recorded.Closing.Splitter == j.run.Closing.Splitter {
		return err
	}
	if m.Splitting = j.Data.Splitting; j.inputs.Splitter.SplitLike.Path != "" {
		m.Cuts = nil
	}
	if err := checkpoint.WriteJSON(j.out.Path(folder.ManifestFile), m); err != nil || m.Cuts != nil {
		return err
	}
	return os.RemoveAll(j.out.Path(folder.CutterFile))
}
