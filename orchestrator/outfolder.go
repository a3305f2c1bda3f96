package orchestrator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/polyview/polyview/graphs/checkpoint"
)

// The files of a model folder, beside those of the Hugging Face layout.
const (
	manifestFile   = "polyview.json"
	aggregatorFile = "aggregator.safetensors"
	metricsFile    = "metrics.json"
	logFile        = "log.jsonl"
	reportFile     = "report.html"
	runFile        = "run.json"
	stateFile      = "state.safetensors"
	// unfinishedFile marks a folder whose job has not ended. A running job holds a lock on it.
	unfinishedFile = ".unfinished"
)

var ownFiles = []string{manifestFile, aggregatorFile, metricsFile, logFile, reportFile, runFile, stateFile}

const chooseAnotherOut = "remove it, or choose another --out"

// outFolder is where a training job writes.
type outFolder struct {
	dir string
	// writes lists every file that the job may write.
	writes []string
	run    identity
	lock   *flock.Flock
}

// checkOutFolder refuses, without knowing the run, a folder that no run could use.
func checkOutFolder(dir string) error {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--out must be a folder: %w", err)
	}
	if o := (outFolder{dir: dir}); len(files) > 0 && !o.has(unfinishedFile) && !o.finished() {
		return fmt.Errorf("%s is not empty, and nothing in it is overwritten; %s", dir, chooseAnotherOut)
	}
	return nil
}

// check accepts a folder that holds nothing, or this very run.
func (o *outFolder) check() error {
	if err := checkOutFolder(o.dir); err != nil {
		return err
	}
	files, _ := os.ReadDir(o.dir) // an absent folder has none
	for _, file := range files {
		// Hidden files are left by interrupted writes, file managers and NFS.
		if name := file.Name(); !o.finished() && !strings.HasPrefix(name, ".") && !slices.Contains(o.writes, name) {
			return fmt.Errorf("%s holds %s, which is no file of this run; move it away, or choose another --out", o.dir, name)
		}
	}
	if !o.has(manifestFile) && !o.finished() && (!o.has(runFile) || !o.has(logFile) && !o.has(stateFile)) {
		return nil // whatever began here left nothing to continue
	}
	var stored identity
	if err := readVersioned(o.path(runFile), &stored); err != nil {
		return fmt.Errorf("%w; for a new run, choose another --out", err)
	}
	differences := stored.differences(o.run)
	if o.finished() && stored.Test != o.run.Test {
		differences = append(differences, "another --test")
	}
	if len(differences) > 0 {
		return fmt.Errorf("%s holds a run with %s, and is not overwritten; %s", o.dir, strings.Join(differences, ", "), chooseAnotherOut)
	}
	return nil
}

// claim locks the folder until release, and records the run in it.
func (o *outFolder) claim() error {
	if err := os.MkdirAll(o.dir, 0o755); err != nil {
		return err
	}
	o.lock = flock.New(o.path(unfinishedFile))
	locked, err := o.lock.TryLock()
	if err != nil {
		return fmt.Errorf("can't write to %s: %w", o.dir, err)
	}
	if !locked {
		return fmt.Errorf("another job is writing to %s; wait for it, or choose another --out", o.dir)
	}
	if err = o.check(); err == nil { // again, now that nobody else can write
		err = errors.Join(o.removePartial(), o.record())
	}
	if err != nil {
		return errors.Join(err, o.release())
	}
	return nil
}

// removePartial removes what a killed job was writing: renameio names it .FILE and a number.
func (o *outFolder) removePartial() error {
	files, err := os.ReadDir(o.dir)
	for _, file := range files {
		name, hidden := strings.CutPrefix(file.Name(), ".")
		if whole := strings.TrimRight(name, "0123456789"); hidden && whole != name && slices.Contains(o.writes, whole) {
			err = errors.Join(err, os.Remove(o.path(file.Name())))
		}
	}
	return err
}

func (o *outFolder) record() error { return checkpoint.WriteJSON(o.path(runFile), o.run) }

func (o *outFolder) path(file string) string { return filepath.Join(o.dir, file) }

func (o *outFolder) has(file string) bool { return exists(o.path(file)) }

func (o *outFolder) finished() bool {
	return o.has(metricsFile) && o.has(runFile) && !o.has(unfinishedFile)
}

func (o *outFolder) remove(file string) error {
	if err := os.Remove(o.path(file)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (o *outFolder) release() error { return o.lock.Close() }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
