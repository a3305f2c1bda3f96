// Package split cuts raw text into words, and learns from labelled sentences how.
package split

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

const (
	apostrophes = "'’"
	// EthiopicStop is two word spaces, which keyboards give in place of the full stop.
	EthiopicStop = "፡፡"
)

var plainApostrophes = strings.NewReplacer("’", "'", "‘", "'")

var (
	// joiners keep two-week, a@b.org and #tag whole.
	joiners           = &words.Joiners[string]{Middle: []rune("-‐‑@"), Leading: []rune("#@")}
	hyphenlessJoiners = &words.Joiners[string]{Middle: []rune("@"), Leading: joiners.Leading}
)

// Splitter cuts raw text into words, as a Splitting says. The zero value follows
// Unicode's rules, and keeps hyphenated words whole.
type Splitter struct {
	whole, prefixes, suffixes map[string]bool // folded
	splitsHyphens             bool
	AtSpacesOnly              bool // for text that the user has split
}

// fold makes the spellings of a word equal.
func fold(word string) string {
	return plainApostrophes.Replace(norm.NFC.String(strings.ToLower(word)))
}

// Words splits a sentence.
func (s Splitter) Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var segments *words.Iterator[string]
		for chunk := range strings.FieldsFuncSeq(text, IsBreakingSpace) {
			if s.AtSpacesOnly || isPlainWord(chunk) {
				if !yield(chunk) {
					return
				}
				continue
			}
			if segments == nil {
				segments = s.newSegments()
			}
			for segments.SetText(chunk); segments.Next(); {
				for _, word := range s.detachClitics(s.longestWord(chunk, segments)) {
					if word != "" && !yield(word) {
						return
					}
				}
			}
		}
	}
}

func (s Splitter) newSegments() *words.Iterator[string] {
	segments := words.FromString("")
	if s.splitsHyphens {
		segments.Joiners(hyphenlessJoiners)
	} else {
		segments.Joiners(joiners)
	}
	return segments
}

// isPlainWord spares most words the rules, which never part ASCII letters.
func isPlainWord(chunk string) bool {
	for i := range len(chunk) {
		if lower := chunk[i] | ('a' - 'A'); lower < 'a' || lower > 'z' {
			return false
		}
	}
	return true
}

// longestWord joins the current segment with the next ones if they spell a word that stays whole.
func (s Splitter) longestWord(chunk string, segments *words.Iterator[string]) string {
	start := segments.Start()
	if chunk[start:segments.End()] == "፡" && strings.HasPrefix(chunk[start:], EthiopicStop) {
		segments.Next()
	}
	if len(s.whole) > 0 {
		ahead := *segments
		for joined := 1; joined < MaxKeptCharacters && ahead.Next() && ahead.End()-start <= maxKeptBytes; joined++ {
			if s.whole[fold(chunk[start:ahead.End()])] {
				*segments = ahead
			}
		}
	}
	return strings.TrimSpace(chunk[start:segments.End()])
}

// detachClitics returns a word's prefix, stem and suffix, any of which may be empty.
func (s Splitter) detachClitics(word string) [3]string {
	if len(s.prefixes)+len(s.suffixes) == 0 || s.whole[fold(word)] {
		return [3]string{1: word}
	}
	prefix := possiblePrefix(word)
	if !s.prefixes[fold(prefix)] {
		prefix = ""
	}
	stem := word[len(prefix):]
	for _, suffix := range possibleSuffixes(stem) {
		// A lone consonant is no word, so s'n is one.
		if rest := stem[:len(stem)-len(suffix)]; s.suffixes[fold(suffix)] && (len(rest) > 1 || !strings.Contains("bcdfghjklmnpqrstvwxz", rest)) {
			return [3]string{prefix, rest, suffix}
		}
	}
	return [3]string{prefix, stem}
}

// possiblePrefix returns the l' of l'home, or nothing.
func possiblePrefix(word string) string {
	at := strings.IndexAny(word, apostrophes)
	if at <= 0 {
		return ""
	}
	if _, size := utf8.DecodeRuneInString(word[at:]); at+size < len(word) {
		return word[:at+size]
	}
	return ""
}

// possibleSuffixes returns the n't and the 't of don't.
func possibleSuffixes(word string) []string {
	at := strings.LastIndexAny(word, apostrophes)
	if at <= 0 {
		return nil
	}
	if _, size := utf8.DecodeLastRuneInString(word[:at]); at > size {
		return []string{word[at-size:], word[at:]}
	}
	return []string{word[at:]}
}

// EndsInAbbreviation reports whether the full stop that ends text belongs to a word.
func (s Splitter) EndsInAbbreviation(text []byte) bool {
	if len(s.whole) == 0 {
		return false
	}
	text = bytes.TrimRight(text, " \t")
	text = text[max(0, len(text)-maxKeptBytes):]
	last := bytes.TrimLeftFunc(text[bytes.LastIndexAny(text, " \t")+1:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return bytes.HasSuffix(last, []byte(".")) && s.whole[fold(string(last))]
}

// IsBreakingSpace leaves out the no-break spaces, which stand inside numbers.
func IsBreakingSpace(r rune) bool {
	if r > ' ' && r < utf8.RuneSelf {
		return false
	}
	return unicode.IsSpace(r) && r != '\u00a0' && r != '\u202f'
}

// IsUnspaced reports whether a word starts in a script that has no spaces between words.
func IsUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return first >= 0x0e00 && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
