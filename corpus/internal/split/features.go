package split

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shapeOf stands for the start of a text: a for a letter, A for a capital, 9 for a digit, and punctuation for itself.
func shapeOf(text string) string {
	switch r, size := utf8.DecodeRuneInString(text); {
	case unicode.IsUpper(r):
		return "A"
	case spells(r):
		return "a"
	case unicode.IsDigit(r):
		return "9"
	case r == '’':
		return "'"
	case unicode.IsSpace(r):
		return "_"
	default:
		return text[:size]
	}
}

func lengthOf(word string, most int) string {
	return strconv.Itoa(min(utf8.RuneCountInString(word), most))
}

// describePause asks whether a sentence ends there.
func (p *place) describePause(at pause, byRule bool) {
	word, marks := at.word(), shapeOf(at.marks)+shapeOf(tail(at.marks, 1))
	last, next := shapeOf(word)+lengthOf(word, 4), shapeOf(at.after)
	if word == "" {
		last = shapeOf(tail(at.before, 1))
	}
	p.ask(byRule)
	if !byRule { // a few exceptions must not unseat a full stop everywhere
		p.has("marks", marks)
		p.has("next", marks, next)
	}
	p.has("shapes", head(last, 1), marks, next)
	p.has("last", last, marks)
	p.has("both", last, marks, next)
	if isQuotable(word, mostAbbreviationLetters) {
		p.quotes(1, "word", fold(word), marks)
	}
}

func isQuotable(word string, mostLetters int) bool {
	return word != "" && len(word) <= maxKeptBytes && strings.TrimFunc(word, spells) == "" && countLetters(word) <= mostLetters && !IsUnspaced(word)
}

// runsIn cuts a chunk into its runs of letters, its runs of digits and its other characters.
func runsIn(chunk string) (runs []string) {
	for chunk != "" {
		run := head(chunk, 1)
		if first := firstRune(chunk); spells(first) {
			run = leading(chunk, spells)
		} else if unicode.IsDigit(first) {
			run = leading(chunk, unicode.IsDigit)
		}
		runs, chunk = append(runs, run), chunk[len(run):]
	}
	return runs
}

// mayPart leaves emoji, and the marks that change a character, to the rules.
func mayPart(left, right string) bool {
	isPlain := func(r rune) bool {
		return r < utf8.RuneSelf || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Punct, unicode.Sc)
	}
	return isPlain(firstRune(left)) && isPlain(firstRune(right)) && !IsUnspaced(left) && !IsUnspaced(right)
}

// describeJoint asks whether a token ends before one of a chunk's runs. next is the chunk that follows, if any does.
// It returns the run whose letters it quotes.
func (p *place) describeJoint(runs []string, at int, next string, byRule bool) (quoted string) {
	shape := func(offset int) string {
		switch i := at + offset; {
		case i < 0:
			return "^"
		case i < len(runs):
			return shapeOf(runs[i])
		case next == "":
			return "¶"
		case i == len(runs):
			return "$"
		}
		return shapeOf(next)
	}
	left, right := shape(-1), shape(0)
	if next == "" && !slices.ContainsFunc(runs[at:], func(run string) bool { return bare(run) != "" }) {
		right += "¶" // the marks that end a sentence have habits of their own
	}
	p.ask(byRule)
	p.has("near", left, right)
	p.has("left", shape(-2), left, right)
	p.has("right", left, right, shape(1))
	p.has("both", shape(-2), left, right, shape(1))
	p.has("far", left, lengthOf(runs[at-1], 4), right, shape(1), shape(2))
	for mark := max(at-1, 1); mark <= at && mark+1 < len(runs); mark++ {
		if isAlphanumeric(firstRune(runs[mark-1])) && !isAlphanumeric(firstRune(runs[mark])) && isAlphanumeric(firstRune(runs[mark+1])) {
			p.has("inner", shapeOf(runs[mark]), strconv.Itoa(at-mark))
		}
	}
	// The shorter of the words on each side may be a clitic or an abbreviation.
	side := 0
	for _, offset := range []int{-1, 0, -2, 1} {
		if i := at + offset; i >= 0 && i < len(runs) && isQuotable(runs[i], mostAbbreviationLetters) && (quoted == "" || len(runs[i]) < len(quoted)) {
			quoted, side = runs[i], offset
		}
	}
	if quoted != "" {
		p.quotes(1, "word", fold(quoted), strconv.Itoa(side), strings.ToLower(left), strings.ToLower(right))
	}
	return quoted
}

// describeSpace asks whether the space between two tokens is inside a word.
func (p *place) describeSpace(left, right string, phrases map[string]bool) {
	p.ask(len(phrases) > 0 && phrases[fold(left+" "+right)])
	p.has("shapes", shapeOf(left), shapeOf(right))
	if isQuotable(left, MaxKeptCharacters) && isQuotable(right, MaxKeptCharacters) {
		left, right = fold(left), fold(right)
		p.quotes(1, "left", left)
		p.quotes(1, "right", right)
		p.quotes(2, "both", left, right)
	} else {
		p.has("lengths", shapeOf(left), lengthOf(left, 4), shapeOf(right), lengthOf(right, 4))
	}
}

// These are the lengths of the longest words that are known by their spelling inside a token.
const mostPrefixCharacters, mostSuffixCharacters = 4, 6

// describeSeam asks whether one word of a token ends after before, and the next starts with after. Both are plain.
func (p *place) describeSeam(before, after string, hasCapital bool) {
	p.ask(false)
	p.has("any", shapeOf(tail(before, 1)), shapeOf(after), strconv.FormatBool(hasCapital))
	p.quotes(2, "near", tail(before, 1), head(after, 1))
	p.quotes(2, "far", tail(before, 2), head(after, 2))
	if len(before)+len(after) <= maxKeptBytes {
		p.quotes(2, "token", before, after)
	}
	if head(before, mostPrefixCharacters) == before {
		p.quotes(1, "start", before)
		p.quotes(2, "start", before, head(after, 1))
		p.quotes(2, "start", before, head(after, 2))
		p.quotes(1, "rest", before, lengthOf(after, 6))
		p.quotes(2, "ends", before, tail(after, 1))
		p.quotes(2, "ends", before, tail(after, 2))
	}
	if head(after, mostSuffixCharacters) == after {
		p.quotes(1, "end", after)
		p.quotes(2, "end", tail(before, 1), after)
		p.quotes(2, "end", tail(before, 2), after)
		p.quotes(1, "stem", after, lengthOf(before, 6))
	}
}
