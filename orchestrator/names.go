package orchestrator

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs/checkpoint"
)

// shareableNames names a local model by no more of its path than tells it from the others,
// so that a shared report says nothing of the user's folders.
func shareableNames(models ...*checkpoint.Checkpoint) (names []string) {
	folders := make([][]string, len(models))
	for i, model := range models {
		if model.Snapshot.Name == "" {
			absolute, _ := filepath.Abs(model.Snapshot.Dir) // the model was opened by this path
			folders[i] = strings.Split(filepath.ToSlash(absolute), "/")
		}
	}
	for i, model := range models {
		names = append(names, cmp.Or(model.Snapshot.Name, distinctEnding(folders[i], folders)))
	}
	return names
}

// distinctEnding joins the fewest last parts of a path in which no different path ends.
func distinctEnding(path []string, all [][]string) string {
	for start := len(path) - 1; start > 0; start-- {
		ending := path[start:]
		endsAlike := func(other []string) bool {
			return !slices.Equal(other, path) && slices.Equal(other[max(len(other)-len(ending), 0):], ending)
		}
		if !slices.ContainsFunc(all, endsAlike) {
			return strings.Join(ending, "/")
		}
	}
	return strings.Join(path, "/")
}
