package corpus

import (
	"strings"
	"unicode"
)

// startsWithTitle reports whether the first row is unlike all the others, as a
// title or header is. It could be a slip instead, so it is refused, not skipped.
func (t *table) startsWithTitle(total counts) bool {
	if t.indexed && !isNumber(t.firstIndex) {
		return true
	}
	if word := t.firstCells[t.wordColumn]; t.width == 1 {
		isPhrase := strings.Count(word, " ") >= 2 || t.firstIsAlone && strings.Contains(word, " ")
		return isPhrase && strings.ContainsFunc(word, unicode.IsLetter) && t.spacedWords == 1 && total.words >= enoughLines
	}
	for _, column := range t.tagColumns {
		c, first := &t.columns[column], t.firstCells[column]
		if (c.spans.holds() || c.universal.holds()) && c.strays == 1 && isNoTagAtAll(first) {
			return true
		}
	}
	return false
}

// isNoTagAtAll is false for slips such as PER and 0.
func isNoTagAtAll(text string) bool {
	upper := strings.ToUpper(text)
	return text != "" && !isKnownTag(upper) && (text != upper || len(text) > 1 && isNumber(text) || roleOf(text) != noRole)
}

func (t *table) titleError() error {
	remedy := "remove it, or use --columns WORD,TAG if it is a word"
	if t.sheet != nil {
		remedy = "remove it, or give the header's names for the words and tags with --columns WORD,TAG"
	} else if t.width == 1 {
		remedy = "remove it, or use --columns 1 if it is a word"
	}
	return t.file.errorAt(t.firstLine, "%.60q looks like a title or header, unlike the lines below; %s", strings.Join(t.firstCells, " "), remedy)
}
