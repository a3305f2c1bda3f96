package dataset

import (
	"github.com/polyview/polyview/corpus"
)

// IsOpen reports whether a labelled sentence leaves a word's tag or head undecided.
func IsOpen(s corpus.Sentence, word int) bool {
	return s.Tags[word] == corpus.Open || s.Heads != nil && s.Heads[word] == corpus.OpenHead
}
