package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// The files of a model folder, beside those of the Hugging Face layout.
const (
	ManifestFile   = "polyview.json"
	AggregatorFile = "aggregator.safetensors"
	CutterFile     = "cutter.safetensors"
	MetricsFile    = "metrics.json"
	LogFile        = "log.jsonl"
	ReportFile     = "report.html"
	CardFile       = "README.md"
	StateFile      = "state.safetensors"
	runFile        = "run.json"
	// unfinishedFile marks a folder whose job has not ended. A running job holds a lock on it.
	unfinishedFile = ".unfinished"
)

var ownFiles = []string{ManifestFile, AggregatorFile, CutterFile, MetricsFile, LogFile, ReportFile, CardFile, runFile, StateFile}

const chooseAnotherOut = "remove it, or choose another --out"

// Out is the folder that a training job writes.
type Out string

// IsUnfinished reports whether a job has begun in dir, and has not made its model yet.
func IsUnfinished(dir string) bool {
	return Out(dir).Has(unfinishedFile) && !Out(dir).Has(ManifestFile)
}

// Path returns that of one of the folder's files.
func (o Out) Path(file string) string { return filepath.Join(string(o), file) }

// Has reports whether the folder has the file.
func (o Out) Has(file string) bool { return host.Exists(o.Path(file)) }

// Finished reports whether a job has ended here.
func (o Out) Finished() bool { return o.Has(MetricsFile) && o.Has(runFile) && !o.Has(unfinishedFile) }

// ReadMetrics reads metrics.json.
func (o Out) ReadMetrics(into any) error { return readVersioned(o.Path(MetricsFile), Version, into) }

// WasTrainedOnStartOf reports whether the labelled sentences of the folder's run were these, or the first of these.
func (o Out) WasTrainedOnStartOf(sentences []corpus.Sentence) bool {
	run, err := readRun(o.Path(runFile))
	digest := newDigest()
	for i := 0; err == nil && i < len(sentences); i++ {
		if digest.addSentence(sentences[i]); digest.String() == run.Training["labeled"] {
			return true
		}
	}
	return false
}

// Recorded returns the run that the folder holds, or nil if whatever began here left nothing to continue.
// It refuses a folder that no run could use.
func (o Out) Recorded() (*Run, error) {
	files, err := os.ReadDir(string(o))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--out must be a folder: %w", err)
	}
	if len(files) > 0 && !o.Has(unfinishedFile) && !o.Finished() {
		return nil, fmt.Errorf("%s is not empty, and nothing in it is overwritten; %s", o, chooseAnotherOut)
	}
	log, err := os.Stat(o.Path(LogFile))
	trained := o.Has(runFile) && (err == nil && log.Size() > 0 || o.Has(StateFile))
	if !trained && !o.Has(ManifestFile) && !o.Finished() {
		return nil, nil
	}
	run, err := readRun(o.Path(runFile))
	if err != nil {
		return nil, fmt.Errorf("%w; for a new run, choose another --out", err)
	}
	return run, nil
}

// Check accepts a folder that holds nothing, or this very run.
func (o Out) Check(run Run) error {
	recorded, err := o.Recorded()
	if err != nil {
		return err
	}
	files, _ := os.ReadDir(string(o)) // an absent folder has none
	for _, file := range files {
		// Hidden files are left by interrupted writes, file managers and NFS.
		if name := file.Name(); !o.Finished() && !strings.HasPrefix(name, ".") && !run.writes(name) {
			return fmt.Errorf("%s holds %s, which is no file of this run; move it away, or choose another --out", o, name)
		}
	}
	if recorded == nil {
		return nil
	}
	differences := recorded.differences(run)
	if o.Finished() && recorded.Test != run.Test {
		differences = append(differences, "another --test")
	}
	if len(differences) > 0 {
		return fmt.Errorf("%s holds a run with %s, and is not overwritten; %s", o, strings.Join(differences, ", "), chooseAnotherOut)
	}
	return nil
}

// Claim records the run in the folder, which it keeps locked until the lock is closed.
func (o Out) Claim(run Run) (io.Closer, error) {
	if err := os.MkdirAll(string(o), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(o.Path(unfinishedFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("can't write to %s: %w", o, err)
	}
	if !locked {
		return nil, fmt.Errorf("another job is writing to %s; wait for it, or choose another --out", o)
	}
	err = o.Check(run) // again, now that nobody else can write
	if err == nil {
		err = o.removePartial(run)
	}
	if err == nil && !o.Has(ManifestFile) { // or else the record tells how the saved model was closed
		err = o.Record(run)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// removePartial removes what a killed job was writing: renameio names it .FILE and a number.
func (o Out) removePartial(run Run) error {
	files, err := os.ReadDir(string(o))
	for _, file := range files {
		name, hidden := strings.CutPrefix(file.Name(), ".")
		if whole := strings.TrimRight(name, "0123456789"); hidden && whole != name && run.writes(whole) {
			err = errors.Join(err, os.Remove(o.Path(file.Name())))
		}
	}
	return err
}

// Record writes run.json.
func (o Out) Record(run Run) error {
	run.FormatVersion = runVersion
	return checkpoint.WriteJSON(o.Path(runFile), run)
}

// Finish writes the final record and metrics, and removes what only an unfinished job needs.
func (o Out) Finish(run Run, metrics any) error {
	if err := errors.Join(o.Record(run), checkpoint.WriteJSON(o.Path(MetricsFile), metrics)); err != nil {
		return err
	}
	if err := os.RemoveAll(o.Path(StateFile)); err != nil {
		return err
	}
	return os.Remove(o.Path(unfinishedFile))
}
