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

	"github.com/polyview/polyview/graphs/checkpoint"
)

// formatVersion is that of an experiment's folder and its records.
const formatVersion = 3

// The parts of an experiment's folder.
const (
	markerFile = "experiment.json"
	reportFile = "report.html"
	recordsDir = "records"
	sourcesDir = "sources"
	runsDir    = "runs"
	storeDir   = "store"
	locksDir   = "locks"
)

type versioned struct {
	FormatVersion int `json:"format_version"`
}

// folder is an experiment's --out.
type folder string

func (f folder) path(parts ...string) string {
	return filepath.Join(string(f), filepath.Join(parts...))
}

// version is 0 for a folder that is absent or empty. It refuses one that is not an experiment's.
func (f folder) version() (int, error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("--out must be a folder: %w", err)
	}
	// A shard that starts beside this one writes the marker before anything else, under a hidden name at first.
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "."+markerFile) }) {
		return 0, nil
	}
	var marker versioned
	err = readVersioned(f.path(markerFile), &marker, "restore it, or choose another --out")
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s holds something other than an experiment, and nothing in it is overwritten; choose another --out", f)
	}
	return marker.FormatVersion, err
}

// create makes the folder, or brings it to today's version.
func (f folder) create() error {
	version, err := f.version()
	if version > 0 && version < formatVersion {
		err = f.keepTables(version)
	}
	if err == nil && version < formatVersion {
		err = errors.Join(os.MkdirAll(string(f), 0o755), checkpoint.WriteJSON(f.path(markerFile), versioned{formatVersion}))
	}
	if err == nil {
		err = errors.Join(os.MkdirAll(f.path(recordsDir), 0o755), os.MkdirAll(f.path(locksDir), 0o755))
	}
	if err != nil {
		return fmt.Errorf("can't write to %s; choose another --out: %w", f, err)
	}
	return nil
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
