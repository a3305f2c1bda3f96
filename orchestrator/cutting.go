package orchestrator

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/cutter"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// mayCut is false for entities, which need no cutter, and with --split-like, which overrules the labelled sentences.
func (j job) mayCut() bool {
	return !j.scoresOnly && j.Trains() && j.Task != corpus.NER && j.inputs.Splitter.SplitLike.Path == ""
}

// addCutter gives a saved model one where that pays.
func (j job) addCutter(ctx context.Context, model network.Network, history training.History) error {
	if !j.mayCut() {
		return nil
	}
	m, err := folder.ReadManifest(string(j.out))
	if err != nil || m.Cuts != nil {
		return err
	}
	learnt, err := cutter.Learner{Inputs: j.Inputs, Model: model, Settings: j.Recipe.Learners[history.Kept].Settings}.Learn(ctx)
	if err != nil || learnt == nil {
		return err
	}
	if err := checkpoint.WriteTensors(j.out.Path(folder.CutterFile), learnt.Weights); err != nil {
		return err
	}
	m.Cuts = learnt.Cuts
	return checkpoint.WriteJSON(j.out.Path(folder.ManifestFile), m)
}

// openCutter returns nil if the rules alone split the model's text.
func (l located) openCutter(ctx context.Context, model network.Network) (*cutter.Reader, error) {
	if l.made == nil || l.made.Cuts == nil || model.Target == nil || l.hasOwnWords {
		return nil, nil
	}
	path := filepath.Join(l.snapshot.Dir, folder.CutterFile)
	weights, err := checkpoint.ReadTensors(path)
	if err != nil {
		return nil, err
	}
	stored := cutter.Cutter{Cuts: l.made.Cuts, Weights: weights}
	if err := stored.Check(model); err != nil {
		return nil, fmt.Errorf("%s belongs to another model: %w", path, err)
	}
	return stored.Open(ctx, model, l.host.Runtime)
}

// Cutter returns nil, unless the model has learnt to cut tokens into words by their context.
func (m *Model) Cutter(ctx context.Context) corpus.Cutter {
	if m.cutter == nil {
		return nil
	}
	return func(tokens [][]string) ([]corpus.Prediction, error) { return m.cutter.Cut(ctx, tokens) }
}

// Split cuts raw text into sentences and words, as Predict does.
func (m *Model) Split(ctx context.Context, text string) (corpus.Passage, error) {
	passage, err := corpus.SplitText("the text", text, m.splitting)
	if err != nil {
		return passage, err
	}
	return passage, corpus.Recut([]corpus.Passage{passage}, m.Cutter(ctx))
}
