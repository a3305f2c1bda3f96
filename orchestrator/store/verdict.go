package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/graphs"
)

const (
	verdictSuffix = ".verdict"
	// verdictVersion rises with any change to the check. A verdict of another version counts as none.
	verdictVersion = 1
)

// Arithmetic is how a source computed.
type Arithmetic struct {
	Precision graphs.Precision `json:"precision"`
	// Kind tells apart the devices and instruction sets, which round differently. It is made of lower-case
	// letters, digits and hyphens. It is empty for float32, and for the chunks of the first release.
	Kind string `json:"kind"`
}

// Verdict says whether a source's soft labels in some arithmetic are close enough to those in float32.
type Verdict struct {
	Arithmetic
	Passed   bool    `json:"passed"`
	Distance float64 `json:"distance"`
}

// Verdicts are a source's, by arithmetic.
type Verdicts map[Arithmetic]Verdict

type verdictFile struct {
	FormatVersion int `json:"format_version"`
	Verdict
}

// ReadVerdicts returns those that the store in dir has of a source. One that can't be read counts as none.
func ReadVerdicts(dir string, source Source) Verdicts {
	shelf := filepath.Join(dir, source.Fingerprint)
	entries, _ := os.ReadDir(shelf)
	verdicts := Verdicts{}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), verdictSuffix) {
			continue
		}
		var stored verdictFile
		content, _ := os.ReadFile(filepath.Join(shelf, entry.Name()))
		if json.Unmarshal(content, &stored) == nil && stored.FormatVersion == verdictVersion {
			verdicts[stored.Arithmetic] = stored.Verdict
		}
	}
	return verdicts
}

// Keep writes a verdict for later jobs. If the store is read-only, they come to their own.
func (s *Shelf) Keep(verdict Verdict) {
	s.note(string(verdict.Precision)+"."+verdict.Kind+verdictSuffix, verdictFile{verdictVersion, verdict})
}
