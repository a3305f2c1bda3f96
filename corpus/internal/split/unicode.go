package split

import (
	"bytes"
	"unicode"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// unicodeEnds yields the ends of sentences as the first releases found them, for the models that those have stored.
func (s Splitter) unicodeEnds(raw string, isComplete bool, yield func(int) bool) {
	text := bytes.ReplaceAll([]byte(raw), []byte(ethiopicStop), []byte("።።")) // which is as long
	for start, end := 0, 0; end < len(text); {
		more, _, _ := sentences.SplitFunc(text[end:], isComplete) // never fails
		if more == 0 {
			return
		}
		end += more
		if s.endsInWholeWord(text[start:end]) {
			continue
		}
		if !yield(end) {
			return
		}
		start = end
	}
}

// endsInWholeWord reports whether the full stop that ends text belongs to a word.
func (s Splitter) endsInWholeWord(text []byte) bool {
	if len(s.whole) == 0 {
		return false
	}
	text = bytes.TrimRight(text, " \t")
	text = text[max(0, len(text)-maxKeptBytes):]
	last := bytes.TrimLeftFunc(text[bytes.LastIndexAny(text, " \t")+1:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return bytes.HasSuffix(last, []byte(".")) && s.whole[fold(string(last))]
}
