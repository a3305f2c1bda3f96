package report

import (
	"strings"
	"unicode"
)

// The most characters that a page shows of a word or label, of a name, and of a note.
const (
	longestLabel = 40
	longestName  = 100
	longestNote  = 500
)

// clip returns valid UTF-8 of at most limit characters and an ellipsis. It leaves out the
// controls that would turn the text after them around.
func clip(text string, limit int) string {
	var clipped strings.Builder
	for _, char := range text {
		switch {
		case '\u202a' <= char && char <= '\u202e', '\u2066' <= char && char <= '\u2069':
			continue
		case limit == 0:
			return clipped.String() + "…"
		case unicode.IsControl(char):
			char = ' '
		}
		clipped.WriteRune(char)
		limit--
	}
	return clipped.String()
}

// whole is clip without a limit.
func whole(text string) string { return clip(text, len(text)) }

// isolate does for a name in a tooltip what <bdi> does in markup.
func isolate(name string) string { return "\u2068" + clip(name, longestLabel) + "\u2069" }
