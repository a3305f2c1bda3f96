package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	modelfolder "github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// record is the outcome of a run, or of a source's training.
type record struct {
	versioned
	// Folder is relative to the experiment's, with slashes.
	Folder string          `json:"folder"`
	Recipe json.RawMessage `json:"recipe"`
	// Attempts tells a new failure from one that is to be tried again.
	Attempts int    `json:"attempts"`
	Error    string `json:"error,omitempty"`

	Target     *eval.Scores                `json:"target,omitempty"`
	Aggregated *eval.Scores                `json:"aggregated,omitempty"`
	Columns    *eval.Columns               `json:"columns,omitempty"`
	Sources    []orchestrator.SourceResult `json:"sources,omitempty"`
	Dev        []orchestrator.EpochScores  `json:"dev,omitempty"`
}

// view returns nil for one that the method lacks. The only view of a method that doesn't train stands for its target view.
func (r record) view(view string) *eval.Scores {
	switch {
	case view == targetView && r.Target != nil:
		return r.Target
	case view == targetView || r.Target != nil:
		return r.Aggregated
	default:
		return nil
	}
}

// records are by key.
type records map[string]record

func (r records) finished(key string) bool { return r[key].Attempts > 0 && r[key].Error == "" }

func (r records) unfinished(runs []*run) []*run {
	return where(runs, func(run *run) bool { return !r.finished(run.key) })
}

// ledger is a folder, with its records as they were last read.
type ledger struct {
	folder
	records
	// hidden has the widths of the plan's encoders, by fingerprint.
	hidden map[string]int
}

func (l *ledger) readAll() error {
	entries, err := os.ReadDir(l.path(recordsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), ".json"); found && !strings.HasPrefix(name, ".") {
			err = errors.Join(err, l.read(name))
		}
	}
	return err
}

// read takes in the record of that name, if there is one. A finished run of an
// earlier release counts under the key that its recipe has today.
func (l *ledger) read(name string) error {
	const remedy = "remove it, and its work is done again"
	var r record
	path := l.path(recordsDir, name+".json")
	err := readVersioned(path, &r, remedy)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	key, whole := name, r.Attempts > 0 && filepath.IsLocal(r.Folder)
	if strings.HasPrefix(r.Folder, runsDir) && r.Error == "" {
		stored, err := r.storedRecipe(l.hidden)
		key, whole = stored.key(), whole && err == nil && r.view(targetView) != nil
	}
	if !whole {
		return fmt.Errorf("%s is damaged; %s", path, remedy)
	}
	if key == name || !l.finished(key) {
		l.records[key] = r
	}
	return nil
}

func (l *ledger) write(key string, r record) error {
	r.FormatVersion, r.Attempts = formatVersion, l.records[key].Attempts+1
	l.records[key] = r
	return checkpoint.WriteJSON(l.path(recordsDir, key+".json"), r)
}

// has reports whether a source's model is ready.
func (l *ledger) has(s *source) bool {
	return !s.isTrained() || l.finished(s.key) && host.Exists(l.path(l.records[s.key].Folder, modelfolder.ManifestFile))
}

func (l *ledger) modelOf(s *source) (string, error) {
	switch {
	case !s.isTrained():
		return s.model, nil
	case l.has(s):
		return l.path(l.records[s.key].Folder), nil
	default:
		return "", fmt.Errorf("the source %s could not be trained: %s", s.name, l.records[s.key].Error)
	}
}
