package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Export writes a tagger or parser as a standalone ONNX model, with its tokenizer and labels.
type Export struct {
	// Options give the Precision, by default float32. No model runs, so the device doesn't matter.
	Options
	Model string
	// Out is the folder to make. It must be new or empty.
	Out string
}

// Run makes the folder, whole or not at all.
func (e Export) Run(ctx context.Context) error {
	found, out, err := e.prepare(ctx, settings.Check(e.Options))
	if err != nil {
		return err
	}
	model, err := checkpoint.OpenSnapshot(e.Model, found.snapshot)
	if err != nil {
		return err
	}
	precision := cmp.Or(found.host.AskedPrecision(), graphs.FP32)
	err = folder.Make(out, func(dir string) error {
		if err := model.Export(dir, precision, graphs.InlineLimit); err != nil || found.made == nil {
			return cmp.Or(err, ctx.Err())
		}
		manifestErr := checkpoint.WriteJSON(filepath.Join(dir, folder.ManifestFile), found.made.Exported())
		return cmp.Or(manifestErr, exportCard(found.snapshot.Dir, dir, precision), ctx.Err())
	})
	if err == nil {
		found.host.Say("the %s model is in %s", precision, e.Out)
	}
	if err == nil && found.made != nil && found.made.Cuts != nil {
		found.host.Say("it cuts tokens into words by the rules alone; only %s goes by their context", e.Model)
	}
	return err
}

// prepare returns the model, and the absolute path of the folder to make.
func (e Export) prepare(ctx context.Context, p settings.Problems) (found located, out string, err error) {
	p.Require(e.Model != "", "--model is needed")
	p.Require(e.Out != "", "--out is needed")
	if err := p.Err(); err != nil {
		return located{}, "", err
	}
	out, err = folder.Vacant(e.Out)
	if err != nil {
		return located{}, "", err
	}
	found, err = locate(ctx, host.New(e.Options), e.Model)
	if err == nil && !found.hasTarget() {
		err = fmt.Errorf("%s has no target view, only its sources' vote; export those, or train with another --method", e.Model)
	}
	return found, out, err
}
