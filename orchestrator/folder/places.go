package folder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/runtime"
)

const placeVersion = 1

// place is where a local source was when a model was trained with it. A model folder gets shared,
// so places are kept in the user's cache, each in a file of its own, which needs no lock.
type place struct {
	FormatVersion int    `json:"format_version"`
	Path          string `json:"path"`
	// FromModel leads there from the model's folder, and so survives a move of both.
	FromModel string `json:"from_model"`
}

func placesDir(fingerprint string) (string, error) {
	cache, err := runtime.CacheDir()
	return filepath.Join(cache, "places", fileNameFor(fingerprint)), err
}

// fileNameFor is safe for any text, such as a fingerprint in a stranger's model.
func fileNameFor(values ...any) string { return strings.TrimPrefix(Digest(values...), digestPrefix) }

// RememberPlace notes that the model in dir was trained with the source at path.
func RememberPlace(fingerprint, path, dir string) error {
	places, err := placesDir(fingerprint)
	if err != nil {
		return err
	}
	found := place{FormatVersion: placeVersion, Path: host.RealPath(path)}
	found.FromModel, err = filepath.Rel(host.RealPath(dir), found.Path)
	if err := errors.Join(err, os.MkdirAll(places, 0o700)); err != nil {
		return err
	}
	return checkpoint.WriteJSON(filepath.Join(places, fileNameFor(found)+".json"), found)
}

// Places returns the names that may open the source of the model in dir. What is there now may be another model.
func (s Source) Places(dir string) (names []string) {
	switch {
	case s.Name != "":
		return []string{s.Name + "@" + s.Revision}
	case s.Folder != "":
		return []string{filepath.Join(host.RealPath(dir), filepath.FromSlash(s.Folder))}
	}
	places, err := placesDir(s.Fingerprint)
	if err != nil {
		return nil
	}
	files, _ := os.ReadDir(places) // there are none on another machine
	for _, file := range files {
		var found place
		if readVersioned(filepath.Join(places, file.Name()), placeVersion, &found) != nil {
			continue
		}
		for _, path := range []string{found.Path, filepath.Join(host.RealPath(dir), found.FromModel)} {
			if host.Exists(path) && !slices.Contains(names, path) {
				names = append(names, path)
			}
		}
	}
	return names
}
