package split

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Ends yields where each sentence of a text ends, with the spaces after it. Unless
// the text is complete, it yields only the ends that more text could not change.
func (s Splitter) Ends(text string, isComplete bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		start, wantsMore := 0, true
		end := func(at int) bool {
			start, wantsMore = at, yield(at)
			return wantsMore
		}
		switch {
		case s.AtSpacesOnly:
		case s.isUnicodeOnly && !s.sentencePerLine:
			s.unicodeEnds(text, isComplete, end)
		default:
			for p := range pauses(text, isComplete, &start) {
				if s.endsSentence(p) && !end(p.end) {
					break
				}
			}
		}
		if wantsMore && isComplete && start < len(text) {
			yield(len(text))
		}
	}
}

func (s Splitter) endsSentence(p pause) bool {
	if s.sentencePerLine {
		return p.marks == "\n" || p.marks == "\r"
	}
	if isLineBreak(firstRune(p.marks)) {
		return true
	}
	if len(s.corrections.Sentences) == 0 || !p.isSpaced || p.marks == "." && s.isListed(p.word()+".") {
		return s.endsByRule(p)
	}
	asked := place{weights: s.corrections.Sentences}
	asked.describePause(p, s.endsByRule(p))
	return asked.isYes()
}

func (s Splitter) endsByRule(p pause) bool {
	if !p.isStop || strings.ContainsRune(",;:", firstRune(p.after)) && !p.isSpaced {
		return false
	}
	stop, word, goesOnInLowerCase := firstRune(p.marks), p.word(), unicode.IsLower(p.nextLetter()) && !unicode.Is(unicode.Georgian, p.nextLetter())
	switch {
	case p.isEarly && !strings.ContainsFunc(p.before, isAlphanumeric): // as in "... and so"
		return false
	case unicode.Is(unicode.Ps, lastRune(strings.TrimSuffix(p.before, " "))): // (?) and […]
		return false
	case !p.isSpaced && (stop <= unicode.MaxASCII || stop == '…'):
		return isRunOn(p)
	case stop != '.' && stop != '…':
		isQuoted := strings.ContainsFunc(p.marks, func(r rune) bool { return unicode.In(r, unicode.Quotation_Mark, unicode.Pe) })
		return !goesOnInLowerCase || !isQuoted && !p.hasCapital // "Why?" she asked.
	case p.marks == "." && (s.isAbbreviation(word) || isCaselessInitial(p) || p.isFirst() && isOrdinal(word)):
		return false
	case unicode.IsDigit(firstRune(p.after)) && countLetters(word) > mostAbbreviationLetters:
		return true
	}
	return !goesOnInLowerCase
}

// isRunOn reports whether the space between two sentences was left out, where a stop is more often part of a word or an address.
func isRunOn(p pause) bool {
	chunk, next := trailing(p.before, func(r rune) bool { return !unicode.IsSpace(r) }), firstRune(p.after)
	switch {
	case strings.ContainsAny(chunk, "/@=.") || strings.ContainsAny(leading(p.after, func(r rune) bool { return !unicode.IsSpace(r) }), "/@="):
		return false
	case p.marks[0] == '.' && !strings.HasSuffix(p.marks, "]"):
		return isCaseless(next) && countLetters(p.word()) > mostAbbreviationLetters
	}
	return isCaseless(next) || unicode.IsUpper(next)
}

// titles stand before names in many languages, and have a vowel.
var titles = []string{"capt", "dra", "hon", "ing", "prof", "profa", "rev", "sra", "srta", "проф"}

// isAbbreviation reports whether a full stop after a word belongs to it.
func (s Splitter) isAbbreviation(word string) bool {
	first, letters := firstRune(word), countLetters(word)
	if letters == 0 || len(word) > maxKeptBytes {
		return false
	}
	folded := fold(word)
	switch {
	case s.abbreviations[folded] || s.whole[folded+"."]:
		return true
	case strings.ContainsFunc(word, unicode.IsDigit):
		return false
	case strings.Contains(word, "."): // U.S and e.g, but no host's name
		return !slices.ContainsFunc(strings.Split(word, "."), func(part string) bool { return part == "" || countLetters(part) > 2 })
	case !unicode.IsUpper(first):
		return slices.Contains(titles, folded) && letters > 3
	}
	isCapitalized := !strings.ContainsFunc(word[len(string(first)):], unicode.IsUpper)
	lacksVowels := isPlainWord(word) && !strings.ContainsAny(folded, "aeiouy") // Dr, Mrs, Dkt
	return letters == 1 || isCapitalized && (lacksVowels && letters <= mostAbbreviationLetters || slices.Contains(titles, folded))
}

// isCaselessInitial needs more than a single letter, since in such scripts a sentence may end in a word of one.
func isCaselessInitial(p pause) bool {
	word, next := p.word(), leading(p.after, spells)
	if !isCaseless(firstRune(word)) || countLetters(word) > 1 {
		return false
	}
	followsStop := strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(p.before, word), " "), ".")
	return p.isFirst() || followsStop || countLetters(next) == 1 && strings.HasPrefix(p.after[len(next):], ".")
}

func isOrdinal(word string) bool {
	return word != "" && len(strings.ReplaceAll(word, ".", "")) <= 2 && strings.Trim(word, "0123456789.") == ""
}
