package split

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sight is how many characters on each side of a pause have a say in it.
const sight = 24

// A pause is a place where a sentence may end: after some punctuation, or at a line break.
type pause struct {
	before string // the end of the sentence so far
	marks  string // the punctuation, with the quotes, brackets and citations that close there
	after  string // the start of what follows the spaces
	end    int    // of the spaces, in the text

	isStop     bool // the first mark is one that ends sentences
	isSpaced   bool
	hasCapital bool // the sentence starts with one
	isEarly    bool // before has all of the sentence so far
}

// localStops end sentences only after the letters of some scripts. Most are typed for a mark that keyboards lack.
var localStops = map[string][]*unicode.RangeTable{
	":":  {unicode.Armenian},
	"::": {unicode.Ethiopic},
	";":  {unicode.Greek},
	"|":  {unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Oriya},
}

// startsWithStop reports whether text, which follows before, starts with a mark that ends sentences.
func startsWithStop(before, text string) bool {
	switch r := firstRune(text); r {
	case '.', '!', '?', '…', '\u037e', '།', '༎':
		return true
	case ':', ';', '|':
		scripts := localStops[leading(head(text, 2), func(next rune) bool { return next == r })]
		if scripts == nil {
			scripts = localStops[text[:1]]
		}
		words := strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsLetter(r) })
		return unicode.In(lastRune(words), scripts...) && (r != ';' || countLetters(trailing(words, spells)) > 1) // α is a variable
	default:
		return r >= utf8.RuneSelf && (unicode.Is(unicode.Sentence_Terminal, r) || strings.HasPrefix(text, ethiopicStop))
	}
}

var citation = regexp.MustCompile(`^\[[\pN, –-]{1,9}\]`)

// closingLength is that of the mark at the start of text, if it belongs to a sentence whose stop has come.
func closingLength(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == '[':
		return len(citation.FindString(head(text, sight)))
	case r == '"' || r == '\'' || unicode.In(r, unicode.Pi, unicode.Pf): // languages differ in which quotes open
		if next := text[size:]; isAlphanumeric(firstRune(next)) && !IsUnspaced(next) || r == '“' && IsUnspaced(next) {
			return 0
		}
		return size
	case unicode.In(r, unicode.Pe, unicode.No, unicode.Sentence_Terminal, unicode.Mark) || isInvisible(r) || strings.ContainsRune("…።፡།|:", r):
		return size
	}
	return 0
}

// marksLength is that of a stop and all that closes after it. French puts a space before some of that.
func marksLength(text string) int {
	_, length := utf8.DecodeRuneInString(text)
	for {
		more := closingLength(text[length:])
		if r, space := utf8.DecodeRuneInString(text[length:]); r == ' ' || r == '\u00a0' || r == '\u202f' {
			rest := text[length+space:]
			closing, next := closingLength(rest), firstRune(rest)
			isAlone := !isAlphanumeric(firstRune(rest[closing:]))
			if closing > 0 && isAlone && (unicode.In(next, unicode.Pe, unicode.Pf) || strings.ContainsRune(".?![།", next)) {
				more = space + closing
			}
		}
		if more == 0 {
			return length
		}
		length += more
	}
}

// pauses yields those of a text, and is told where the sentence at hand starts. Unless the
// text is complete, it stops at the first pause that more text could change.
func pauses(text string, isComplete bool, start *int) iter.Seq[pause] {
	return func(yield func(pause) bool) {
		for at := 0; at < len(text); {
			r, size := rune(text[at]), 1
			if r >= utf8.RuneSelf {
				r, size = utf8.DecodeRuneInString(text[at:])
			}
			if r == ' ' || !unicode.IsPunct(r) && r != '|' && !isLineBreak(r) {
				at += size
				continue
			}
			p := pause{before: tail(text[*start:at], sight)}
			p.isStop, p.isEarly = startsWithStop(p.before, text[at:]), len(p.before) == at-*start
			p.hasCapital = unicode.IsUpper(firstRune(text[*start:]))
			if p.isStop {
				size = marksLength(text[at:])
			}
			p.marks, at = text[at:at+size], at+size
			p.end = at + len(leading(text[at:], func(r rune) bool { return unicode.IsSpace(r) && !isLineBreak(r) }))
			p.after, p.isSpaced = head(text[p.end:], sight), p.end > at
			if !isComplete && p.end+len(p.after) == len(text) || !yield(p) {
				return
			}
			at = p.end
		}
	}
}

// word is the one that the marks follow, with any full stops inside it.
func (p pause) word() string {
	before := strings.TrimSuffix(p.before, " ")
	return strings.TrimLeft(trailing(before, func(r rune) bool { return isAlphanumeric(r) || r == '.' }), ".")
}

// isFirst reports whether the sentence has no word before that one.
func (p pause) isFirst() bool {
	return p.isEarly && !strings.ContainsFunc(strings.TrimSuffix(strings.TrimSuffix(p.before, " "), p.word()), isAlphanumeric)
}

// nextLetter is the first of what follows.
func (p pause) nextLetter() rune {
	return firstRune(strings.TrimLeftFunc(p.after, func(r rune) bool { return !unicode.IsLetter(r) }))
}
