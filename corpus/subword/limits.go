package subword

import (
	"fmt"
	"strings"
)

// These keep the work on a word in proportion to its length, whatever the files say.
// Each lies well above what published tokenizers need.
const (
	mostSteps          = 32
	longestReplacement = 128  // bytes that a normalizer may put in for one match
	mostGrowth         = 16   // times its length that normalizing may make a word; ﷺ grows 11-fold
	longestSought      = 2048 // bytes of a piece; SentencePiece allows 512 characters
)

func (d *definition) checkSteps() error {
	if count := len(d.normalizers) + len(d.splitters); count > mostSteps {
		return unsupported("a pipeline of %d steps", count)
	}
	for _, s := range d.normalizers {
		if length := len(s.text("content")) + len(s.text("prepend")); length > longestReplacement {
			return unsupported("a normalizer that inserts %d bytes", length)
		}
	}
	// These two lengthen the text, and repeating them would compound that.
	seen := make(map[string]bool)
	for _, s := range d.splitters {
		if kind := s.kind(); seen[kind] && (kind == "ByteLevel" || kind == "Metaspace") {
			return unsupported("a second %s pre-tokenizer", kind)
		}
		seen[s.kind()] = true
	}
	return nil
}

func checkReplacements(table string) error {
	for replacement := range strings.SplitSeq(table, "\x00") {
		if len(replacement) > longestReplacement {
			return fmt.Errorf("%w: it holds a replacement of %d bytes", errDamagedCharmap, len(replacement))
		}
	}
	return nil
}

// clip cuts text to at most limit bytes, between two characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}

// longestPiece returns the most bytes that a search has to look ahead.
func longestPiece(ids map[string]int) int {
	longest := 0
	for piece := range ids {
		longest = max(longest, len(piece))
	}
	return min(longest, longestSought)
}
