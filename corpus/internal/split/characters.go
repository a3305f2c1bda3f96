package split

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	apostrophes = "'’"
	// ethiopicStop is two word spaces, which keyboards give in place of the full stop.
	ethiopicStop = "፡፡"
	// tsheg ends a Tibetan syllable.
	tsheg = "་"
)

var plainApostrophes = strings.NewReplacer("’", "'", "‘", "'")

// fold makes the spellings of a word equal.
func fold(word string) string {
	if isPlainWord(word) {
		return strings.ToLower(word)
	}
	return plainApostrophes.Replace(norm.NFC.String(strings.ToLower(word)))
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// spells reports whether a character is a letter, or belongs to the one before it.
func spells(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r)
	}
	return unicode.IsLetter(r) || unicode.In(r, unicode.Mark, unicode.Join_Control)
}

func isAlphanumeric(r rune) bool { return spells(r) || unicode.IsDigit(r) }

func isCaseless(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Lo, r) }

// countLetters leaves out accents and vowel signs.
func countLetters(word string) (count int) {
	for _, r := range word {
		if unicode.IsLetter(r) {
			count++
		}
	}
	return count
}

// isInvisible matches zero-width spaces, direction marks and byte order marks, which spell nothing.
func isInvisible(r rune) bool {
	return r >= '\u061c' && (r == '\u200b' || r == '\u2060' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r))
}

func isLineBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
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
	first := firstRune(word)
	return first >= 0x0e00 && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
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

// head and tail return at most so many characters from one end of a text.
func head(text string, characters int) string {
	for at := range text {
		if characters == 0 {
			return text[:at]
		}
		characters--
	}
	return text
}

func tail(text string, characters int) string {
	at := len(text)
	for ; characters > 0 && at > 0; characters-- {
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return text[at:]
}

// leading and trailing return the run of characters that pass a test, at one end of a text.
func leading(text string, test func(rune) bool) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, test))]
}

func trailing(text string, test func(rune) bool) string {
	return text[len(strings.TrimRightFunc(text, test)):]
}

// bare is a word without the punctuation around it.
func bare(word string) string {
	return strings.TrimFunc(word, func(r rune) bool { return !isAlphanumeric(r) })
}
