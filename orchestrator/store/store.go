// Package store keeps the soft labels that sources gave, so that no source runs twice on a sentence.
//
// Entries are found by content: a source by its fingerprint, a sentence by its words. So any
// corpus that shares sentences with an earlier one reuses them, and nothing can be stale.
// Chunk files are written atomically and never changed, so processes can share a store.
package store

import (
	"encoding/binary"

	"github.com/polyview/polyview/graphs"
)

// bestFirst orders the precisions, for a sentence that the store has in several.
var bestFirst = []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8}

// Source identifies a source and gives the widths of its soft labels.
type Source struct {
	Fingerprint string
	// Name is for people alone.
	Name           string
	Labels, Hidden int
	// Roles is zero for a tagger.
	Roles int
}

// probabilities counts those of a sentence. A parser's are over heads.
func (s Source) probabilities(words int) int {
	if s.Roles > 0 {
		return words * (1 + words)
	}
	return words * s.Labels
}

// Bytes returns the room that a sentence of that many words takes.
func (s Source) Bytes(words int) int64 {
	return int64(binary.Size(indexRow{}) + 4*s.probabilities(words) + 2*(1+words)*(s.Hidden+s.Roles))
}
