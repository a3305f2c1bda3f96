package split

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

var (
	// joiners keep two-week, a@b.org and #tag whole.
	joiners           = &words.Joiners[string]{Middle: []rune("-‐‑@"), Leading: []rune("#@")}
	hyphenlessJoiners = &words.Joiners[string]{Middle: []rune("@"), Leading: joiners.Leading}
)

// nextChunk returns the first stretch of a text that has no space, and all that follows it.
func nextChunk(text string) (chunk, rest string) {
	text = strings.TrimLeftFunc(text, IsBreakingSpace)
	if end := strings.IndexFunc(text, IsBreakingSpace); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// pieces returns what the rules make of a word in the middle of a sentence.
func (s Splitter) pieces(word string) []string {
	return slices.Collect(s.Tokens(word + " "))
}

// chunker cuts the chunks of one sentence by the rules, in their order.
type chunker struct {
	Splitter
	segments *words.Iterator[string]
	isQuoted bool // an apostrophe has opened a quote
}

// cut reports whether yield wants more.
func (c *chunker) cut(chunk string, isLast bool, yield func(string) bool) bool {
	if c.AtSpacesOnly || isPlainWord(chunk) {
		return yield(chunk)
	}
	if start, end := findAddress(chunk); end > 0 && !c.isUnicodeOnly {
		start, end = start-len(trailing(chunk[:start], isUnseen)), end+len(leading(chunk[end:], isUnseen))
		return c.cutSegments(chunk[:start], false, yield) && yield(chunk[start:end]) && c.cutSegments(chunk[end:], isLast, yield)
	}
	return c.cutSegments(chunk, isLast, yield)
}

var address = regexp.MustCompile(`(?i)\b([a-z]+://|www\.|([a-z0-9-]+\.)+[a-z]{2,}/)[^<>"«»“”\p{Z}\p{Cf}\p{Han}\p{Hiragana}\p{Katakana}\x{3000}-\x{303f}\x{ff00}-\x{ffef}]*`)

// findAddress returns where a chunk has a web address, without the punctuation that follows it.
func findAddress(chunk string) (start, end int) {
	if !strings.Contains(chunk, "/") && !strings.Contains(chunk, "www.") {
		return 0, 0
	}
	match := address.FindStringIndex(chunk)
	if match == nil || strings.HasSuffix(chunk[:match[0]], "@") {
		return 0, 0
	}
	found := chunk[match[0]:match[1]]
	hasBracket := strings.Contains(found, "(")
	found = strings.TrimRightFunc(found, func(r rune) bool { return unicode.IsPunct(r) && r != '/' && (r != ')' || !hasBracket) })
	return match[0], match[0] + len(found)
}

func (c *chunker) cutSegments(chunk string, isLast bool, yield func(string) bool) bool {
	if c.segments == nil {
		c.segments = c.newSegments()
	}
	for c.segments.SetText(chunk); c.segments.Next(); {
		word := c.longestWord(chunk, c.segments)
		if !c.isUnicodeOnly {
			word = c.withOwnMarks(chunk, word, isLast)
		}
		for _, word := range c.detachClitics(word) {
			if word != "" && !yield(word) {
				return false
			}
		}
	}
	return true
}

// withOwnMarks extends the word that the current segment ends by the marks that belong to it.
// An invisible one goes with its neighbour, and is no word where it has none.
func (c *chunker) withOwnMarks(chunk, word string, isLast bool) string {
	start := c.segments.End() - len(word)
	if !strings.HasPrefix(chunk[start:], word) { // its segment has a no-break space too
		return word
	}
	for leading(word, isUnseen) == word {
		if word == "" || !c.segments.Next() {
			return ""
		}
		word = c.longestWord(chunk, c.segments)
	}
	end := c.segments.End()
	own := end + c.ownMarksLength(word, chunk[end:], isLast)
	for own += len(leading(chunk[own:], isUnseen)); c.segments.End() < own; {
		c.segments.Next()
	}
	word = strings.TrimSpace(chunk[start:c.segments.End()])
	if word == "'" || word == "‘" || word == "’" {
		c.isQuoted = word == "‘" || isAlphanumeric(firstRune(chunk[end:])) || start == 0 && !c.isQuoted
	}
	return word
}

// joinsNumber reports whether a mark holds a number and letters together, as in 1990's and B-52.
func (c *chunker) joinsNumber(last, mark, next rune) bool {
	if unicode.IsDigit(last) && unicode.IsLetter(next) {
		return mark == '-' && !c.splitsHyphens || strings.ContainsRune(apostrophes, mark) && !c.isQuoted
	}
	return spells(last) && mark == '-' && !c.splitsHyphens && unicode.IsDigit(next)
}

func isUnseen(r rune) bool {
	return isInvisible(r) || r >= '\u200c' && unicode.Is(unicode.Join_Control, r)
}

func (c *chunker) ownMarksLength(word, rest string, isLast bool) int {
	last := lastRune(word)
	switch next, size := utf8.DecodeRuneInString(rest); {
	case next == '.' && word == ".":
		return len(rest) - len(strings.TrimLeft(rest, "."))
	case c.joinsNumber(last, next, firstRune(rest[size:])):
		return size + 1 // which takes in the next segment
	case !spells(last):
	case next == '.':
		isSentencesOwn := isLast && !strings.ContainsFunc(head(rest, sight), isAlphanumeric)
		if !isSentencesOwn && !strings.HasPrefix(rest, "..") && c.isAbbreviation(word) {
			return size
		}
	case strings.ContainsRune(apostrophes, next) && !c.isQuoted && last != 's': // a glottal stop, unless it is an English genitive
		return size
	case strings.HasPrefix(rest, tsheg):
		return size
	}
	return 0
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

// longestWord joins the current segment with the next ones if they spell a word that stays whole.
func (s Splitter) longestWord(chunk string, segments *words.Iterator[string]) string {
	start := segments.Start()
	if chunk[start:segments.End()] == "፡" && strings.HasPrefix(chunk[start:], ethiopicStop) {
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
