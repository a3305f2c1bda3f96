package subword

import (
	"cmp"
	"unicode/utf8"
)

// BERT's own settings, for a folder that has only vocab.txt.
const (
	bertPrefix      = "##"
	bertLongestWord = 100 // characters; a longer fragment is unknown
)

// wordPiece is BERT's model: the longest piece that fits, again and again.
//
// The search in sugarme/tokenizer v0.3.0 can't serve. It tries every length however short the
// pieces are, which takes cubic time on a long word if max_input_chars_per_word lets it through.
type wordPiece struct {
	ids          map[string]int
	prefix       string // of every piece but a fragment's first
	longestWord  int    // characters
	longestPiece int    // bytes
	unknown      int32
}

func newWordPiece(m modelSpec, ids map[string]int, unknown int) wordPiece {
	return wordPiece{ids, m.Prefix, cmp.Or(m.LongestWord, bertLongestWord), longestPiece(ids), int32(unknown)}
}

func (w wordPiece) appendPieces(ids []int32, fragment string) []int32 {
	if utf8.RuneCountInString(fragment) > w.longestWord {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for prefix := ""; fragment != ""; prefix = w.prefix {
		id, length := w.longestMatch(prefix, fragment)
		if length == 0 {
			return append(ids[:before], w.unknown)
		}
		ids, fragment = append(ids, int32(id)), fragment[length:]
	}
	return ids
}

func (w wordPiece) longestMatch(prefix, text string) (id, length int) {
	length = max(min(len(text), w.longestPiece-len(prefix)), 0)
	for candidate := prefix + text[:length]; length > 0; length-- {
		if id, ok := w.ids[candidate[:len(prefix)+length]]; ok {
			return id, length
		}
	}
	return 0, 0
}
