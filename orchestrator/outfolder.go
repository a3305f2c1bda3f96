package orchestrator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// The files of a model folder, beside those of the Hugging Face layout.
const (
	manifestFile   = "polyview.json"
	aggregatorFile = "aggregator.safetensors"
	metricsFile    = "metrics.json"
	logFile        = "log.jsonl"
	// unfinishedFile marks a folder that has no model yet. A running job holds a lock on it.
	unfinishedFile = ".unfinished"
)

// outFolder is the folder that a training job has claimed.
type outFolder struct {
	dir  string
	lock *flock.Flock
}

// checkOutFolder accepts a folder that is absent, empty, or left by a job that didn't finish.
func checkOutFolder(dir string) error {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--out must be a folder: %w", err)
	}
	if len(files) == 0 || exists(filepath.Join(dir, unfinishedFile)) && !exists(filepath.Join(dir, manifestFile)) {
		return nil
	}
	return fmt.Errorf("%s is not empty, and nothing in it is overwritten; remove it, or choose another --out", dir)
}

func claimOutFolder(dir string) (*outFolder, error) {
	if err := errors.Join(checkOutFolder(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	out := &outFolder{dir: dir, lock: flock.New(filepath.Join(dir, unfinishedFile))}
	locked, err := out.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("can't write to %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another job is writing to %s; wait for it, or choose another --out", dir)
	}
	return out, nil
}

func (o *outFolder) path(file string) string { return filepath.Join(o.dir, file) }

func (o *outFolder) finish() error { return os.Remove(o.path(unfinishedFile)) }

func (o *outFolder) release() error { return o.lock.Close() }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
