package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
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
	var c checks
	e.check(&c)
	c.require(e.Model != "", "--model is needed")
	c.require(e.Out != "", "--out is needed")
	if err := c.err(); err != nil {
		return err
	}
	out, err := vacantFolder(e.Out)
	if err != nil {
		return err
	}
	snapshot, made, err := e.resolve(ctx, e.Model)
	if err != nil {
		return err
	}
	if made != nil && made.Encoder == nil {
		return fmt.Errorf("%s has no target view, only its sources' vote; export those, or train with another --method", e.Model)
	}
	model, err := checkpoint.OpenSnapshot(e.Model, snapshot)
	if err != nil {
		return err
	}
	precision := cmp.Or(e.askedPrecision(), graphs.FP32)
	err = makeFolder(out, func(dir string) error {
		if err := model.Export(dir, precision, graphs.InlineLimit); err != nil || made == nil {
			return cmp.Or(err, ctx.Err())
		}
		return cmp.Or(checkpoint.WriteJSON(filepath.Join(dir, manifestFile), made.exported(snapshot.Dir, out)), ctx.Err())
	})
	if err == nil {
		e.notify("the %s model is in %s", precision, e.Out)
	}
	return err
}

// exported describes the target view alone, once it has gone from one folder to another.
// With it an export is known to be IOB2, and keeps its task.
func (m manifest) exported(from, to string) manifest {
	encoder := *m.Encoder
	if encoder.Folder != "" {
		relative, _ := filepath.Rel(filepath.Join(realPath(filepath.Dir(to)), filepath.Base(to)), encoder.model(from)) // both are absolute
		encoder.Folder = filepath.ToSlash(relative)
	}
	m.Encoder, m.Level, m.SharedAttention, m.MultiView, m.Sources = &encoder, "", false, nil, nil
	return m
}

// vacantFolder returns the absolute path of a folder that is absent or empty, and can be replaced.
func vacantFolder(dir string) (string, error) {
	files, err := os.ReadDir(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return filepath.Abs(dir)
	case err != nil:
		return "", fmt.Errorf("--out must be a folder: %w", err)
	case len(files) > 0:
		return "", fmt.Errorf("%s is not empty, and nothing in it is overwritten; remove it, or choose another --out", dir)
	case realPath(dir) == realPath("."):
		return "", errors.New("--out can't be the current folder, since the finished folder takes its place; name a new one inside it")
	}
	return realPath(dir), nil
}

// makeFolder fills a hidden folder beside dir, and then renames it.
func makeFolder(dir string, fill func(dir string) error) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".polyview-export-")
	if err != nil {
		return fmt.Errorf("can't write beside %s; choose an --out in a folder that you may write to: %w", dir, err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	staged := filepath.Join(scratch, "model") // scratch itself is private to the user
	if err := os.Mkdir(staged, 0o755); err != nil {
		return err
	}
	if err := fill(staged); err != nil {
		return err
	}
	// Unlike os.Rename, this replaces a folder if it is empty.
	if err := syscall.Rename(staged, dir); err != nil {
		return fmt.Errorf("can't put the model in the place of %s; choose a new folder for --out: %w", dir, err)
	}
	return nil
}
