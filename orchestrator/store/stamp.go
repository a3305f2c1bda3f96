package store

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
)

const stampSuffix, stampVersion = ".stamp", 1

// Fingerprints are those of a source, and of the output of each of its layers but the last.
type Fingerprints struct {
	Whole  string   `json:"fingerprint"`
	Layers []string `json:"layers"`
}

type stampFile struct {
	FormatVersion int `json:"format_version"`
	Fingerprints
}

// Recall returns the fingerprints that the store in dir remembers under a stamp of a source's files.
func Recall(dir, stamp string) (_ Fingerprints, known bool) {
	shelves := os.DirFS(dir)
	names, _ := fs.Glob(shelves, "*/"+stamp+stampSuffix) // the pattern is valid
	for _, name := range names {
		var stored stampFile
		content, _ := fs.ReadFile(shelves, name) // one that can't be read counts as none
		if json.Unmarshal(content, &stored) == nil && stored.FormatVersion == stampVersion && stored.Whole == path.Dir(name) {
			return stored.Fingerprints, true
		}
	}
	return Fingerprints{}, false
}

// Remember spares later jobs the hashing of the source, for as long as its files have that stamp.
func (s *Shelf) Remember(stamp string, layers []string) {
	s.note(stamp+stampSuffix, stampFile{stampVersion, Fingerprints{s.source.Fingerprint, layers}})
}
