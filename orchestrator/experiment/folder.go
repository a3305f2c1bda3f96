package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
)

// formatVersion is that of an experiment's folder, its records and results.json.
const formatVersion = 1

// The parts of an experiment's folder.
const (
	markerFile = "experiment.json"
	recordsDir = "records"
	sourcesDir = "sources"
	runsDir    = "runs"
	storeDir   = "store"
	locksDir   = "locks"
	scratchDir = "scratch"
)

type versioned struct {
	FormatVersion int `json:"format_version"`
}

// record is the outcome of a run, or of a source's training.
type record struct {
	versioned
	// Folder is relative to the experiment's, with slashes.
	Folder string `json:"folder"`
	Recipe recipe `json:"recipe"`
	// Attempts tells a new failure from one that is to be tried again.
	Attempts int    `json:"attempts"`
	Error    string `json:"error,omitempty"`

	Target     *eval.Scores                `json:"target,omitempty"`
	Aggregated *eval.Scores                `json:"aggregated,omitempty"`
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

// folder is an experiment's --out.
type folder string

func (f folder) path(parts ...string) string {
	return filepath.Join(append([]string{string(f)}, parts...)...)
}

// open returns the records of a folder that is absent, empty or an experiment's, and refuses any other.
func (f folder) open() (records, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--out must be a folder: %w", err)
	}
	// A shard that starts beside this one writes the marker before anything else, under a hidden name at first.
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "."+markerFile) }) {
		err := readVersioned(f.path(markerFile), &versioned{}, "restore it, or choose another --out")
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s holds something other than an experiment, and nothing in it is overwritten; choose another --out", f)
		} else if err != nil {
			return nil, err
		}
	}
	known := records{}
	return known, f.readAll(known)
}

func (f folder) create() error {
	err := os.MkdirAll(string(f), 0o755)
	if err == nil && !exists(f.path(markerFile)) {
		err = checkpoint.WriteJSON(f.path(markerFile), versioned{formatVersion})
	}
	for _, dir := range []string{recordsDir, locksDir} {
		if err == nil {
			err = os.MkdirAll(f.path(dir), 0o755)
		}
	}
	if err != nil {
		return fmt.Errorf("can't write to %s; choose another --out: %w", f, err)
	}
	return nil
}

func (f folder) readAll(known records) error {
	entries, err := os.ReadDir(f.path(recordsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if key, found := strings.CutSuffix(entry.Name(), ".json"); found && !strings.HasPrefix(key, ".") {
			err = errors.Join(err, f.read(known, key))
		}
	}
	return err
}

// read brings what is known of a key up to date.
func (f folder) read(known records, key string) error {
	const remedy = "remove it, and its work is done again"
	var r record
	path := f.path(recordsDir, key+".json")
	err := readVersioned(path, &r, remedy)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case r.Attempts < 1 || !filepath.IsLocal(r.Folder) || r.Error == "" && r.Recipe["scored"] != nil && r.view(targetView) == nil:
		return fmt.Errorf("%s is damaged; %s", path, remedy)
	}
	known[key] = r
	return nil
}

func (f folder) write(key string, r record) error {
	r.FormatVersion = formatVersion
	return checkpoint.WriteJSON(f.path(recordsDir, key+".json"), r)
}

func readVersioned(path string, into any, remedy string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var header versioned
	if json.Unmarshal(content, &header) == nil && header.FormatVersion > formatVersion {
		return fmt.Errorf("%s has format version %d, and this polyview reads up to %d; upgrade it", path, header.FormatVersion, formatVersion)
	}
	if header.FormatVersion < 1 || json.Unmarshal(content, into) != nil {
		return fmt.Errorf("%s is damaged, or not polyview's; %s", path, remedy)
	}
	return nil
}

// modelOf returns a source's checkpoint or folder, and whether that is ready.
func (f folder) modelOf(s *source, known records) (model string, ready bool) {
	if !s.isTrained() {
		return s.model, true
	}
	model = f.path(known[s.key].Folder)
	return model, known.finished(s.key) && exists(filepath.Join(model, "polyview.json"))
}
