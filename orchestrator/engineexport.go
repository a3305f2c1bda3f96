package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// ExportTraining writes what ONNX Runtime's training API takes to go on training a model: its
// target view and any aggregator, with the loss and the rates that it was trained with.
type ExportTraining Export

// Run makes the folder, whole or not at all.
func (e ExportTraining) Run(ctx context.Context) error {
	p := settings.Check(e.Options)
	p.Require(e.Precision != graphs.INT8 && e.Precision != graphs.FP16, "--training writes float32; leave out --precision")
	found, out, err := Export(e).prepare(ctx, p)
	if err != nil {
		return err
	}
	run, err := found.loadTraining(ctx)
	if err != nil {
		return err
	}
	if err := folder.Make(out, func(dir string) error { return cmp.Or(run.Export(dir), ctx.Err()) }); err != nil {
		return err
	}
	found.host.Say("the files for the training API are in %s", e.Out)
	return nil
}

func (l located) loadTraining(ctx context.Context) (training.Run, error) {
	target, err := l.loadTarget("")
	if err != nil {
		return training.Run{}, err
	}
	if target.Imported != nil {
		return training.Run{}, fmt.Errorf("%s is an ONNX model, which can't be trained; name the folder that it was exported from", l.name)
	}
	// A model that is loaded to be run leaves its large weights in their files.
	target.Target.Weights, err = target.Encoder.TaggerWeights()
	if err != nil {
		return training.Run{}, err
	}
	given, bare := settings.All{Learning: NewFinetune(target.task).Learning}, recipe.Candidate{Kind: recipe.Bare, Hidden: target.Encoder.Config.Hidden}
	given.Settings.Epochs = 1
	run := training.Run{Network: target.Network, Settings: recipe.Finetune.Method().Make(given, recipe.Measured{Student: bare}).Learners[0].Settings}
	if l.made != nil && l.made.Settings != nil {
		run.Settings = *l.made.Settings
	}
	if !l.hasSources() || l.made.MultiView == nil {
		return run, nil
	}
	both, err := l.addSources(ctx, target, nil)
	run.Network, run.MultiView = both.Network, *l.made.MultiView
	return run, errors.Join(err, both.sources.Close())
}
