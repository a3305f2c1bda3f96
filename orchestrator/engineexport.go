package orchestrator

import (
	"cmp"
	"context"
	"fmt"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/training"
)

// ExportTraining writes what ONNX Runtime's training API takes to go on training a model: its
// target view and any aggregator, with the loss and the rates that it was trained with.
type ExportTraining Export

// Run makes the folder, whole or not at all.
func (e ExportTraining) Run(ctx context.Context) error {
	var c checks
	e.check(&c)
	c.require(e.Model != "" && e.Out != "", "--model and --out are needed")
	c.require(cmp.Or(e.askedPrecision(), graphs.FP32) == graphs.FP32, "--training writes float32; leave out --precision")
	if err := c.err(); err != nil {
		return err
	}
	out, err := vacantFolder(e.Out)
	if err != nil {
		return err
	}
	run, err := e.load(ctx)
	if err != nil {
		return err
	}
	if err = makeFolder(out, func(dir string) error { return cmp.Or(run.Export(dir), ctx.Err()) }); err == nil {
		e.notify("the files for the training API are in %s", e.Out)
	}
	return err
}

func (e ExportTraining) load(ctx context.Context) (run training.Run, err error) {
	snapshot, made, err := e.resolve(ctx, e.Model)
	if err != nil {
		return run, err
	}
	if made != nil && made.Encoder == nil {
		return run, fmt.Errorf("%s has nothing to train, only its sources' vote", e.Model)
	}
	model := &Model{options: ModelOptions{Options: e.Options}}
	if run.Network, err = model.loadTagger(e.Model, snapshot, made); err != nil {
		return run, err
	}
	if run.Network.Imported != nil {
		return run, fmt.Errorf("%s is an ONNX model, which can't be trained; name the folder that it was exported from", e.Model)
	}
	run.Network.Head = task.HeadFor(model.task)
	run.Settings = settle(NewFinetune(model.task).Settings, model.tagger.Config, 1)
	if made != nil && made.Settings != nil {
		run.Settings = *made.Settings
	}
	if made != nil && made.Level != "" && made.MultiView != nil {
		run.MultiView = *made.MultiView
		run.Network.Sources, err = model.loadSources(ctx, snapshot.Dir, made)
	}
	return run, err
}
