package split

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// seams yields each byte of a token at which a word may end, with the token's two parts made plain.
func seams(token string) iter.Seq2[int, [2]string] {
	return func(yield func(int, [2]string) bool) {
		if _, addressEnd := findAddress(token); addressEnd > 0 || len(token) > mostLearntBytes || strings.Contains(token, " ") {
			return
		}
		plain, inPlain := strings.Map(plainly, token), 0
		for at, r := range token {
			last := lastRune(token[:at])
			isInNumber := unicode.IsDigit(last) && unicode.IsDigit(r)
			if at > 0 && !isInNumber && !unicode.IsSpace(last) && !isUnseen(last) && mayPart("a", token[at:]) && !yield(at, [2]string{plain[:inPlain], plain[inPlain:]}) {
				return
			}
			inPlain += utf8.RuneLen(plainly(r))
		}
	}
}

// plainly hides capitals, and which digit a digit is.
func plainly(r rune) rune {
	if unicode.IsDigit(r) {
		return '9'
	}
	return unicode.ToLower(r)
}

// expansions remembers the words of recent tokens, since a text repeats most of them. Each token has one slot, by its hash.
type expansions struct {
	seed  maphash.Seed
	slots [1 << 15]atomic.Pointer[tagging.Token]
}

// Expand returns the words of a multiword token, and nil for a token that is one word. The caller must not change them.
func (s Splitter) Expand(token string) []string {
	if s.recent == nil || len(token) > mostLearntBytes {
		return nil
	}
	slot := &s.recent.slots[maphash.String(s.recent.seed, token)%uint64(len(s.recent.slots))]
	known := slot.Load()
	if known == nil || known.Text != token {
		known = &tagging.Token{Text: strings.Clone(token)}
		known.Words = s.expand(known.Text)
		slot.Store(known)
	}
	return known.Words
}

func (s Splitter) expand(token string) []string {
	if s.isListed(token) {
		return nil
	}
	if words, found := s.contractions[fold(token)]; found {
		return casedAs(token, words)
	}
	if rest, mark := lift(token, s.lifted); mark != "" {
		return []string{rest, mark}
	}
	if len(s.corrections.Words) == 0 {
		return nil
	}
	var words []string
	p, start, hasCapital := place{weights: s.corrections.Words}, 0, unicode.IsUpper(firstRune(token))
	add := func(word string) {
		if word = strings.Trim(word, s.dropped); word != "" {
			words = append(words, word)
		}
	}
	for at, parts := range seams(token) {
		if p.describeSeam(parts[0], parts[1], hasCapital); p.isYes() {
			add(token[start:at])
			start = at
		}
	}
	if add(token[start:]); len(words) < 2 {
		return nil
	}
	return words
}

// lift takes one of some marks out of a word.
func lift(token, marks string) (rest, mark string) {
	at := strings.IndexAny(token, marks)
	if at <= 0 {
		return token, ""
	}
	mark = head(token[at:], 1)
	return token[:at] + token[at+len(mark):], mark
}

// casedAs gives words in lower case the capitals of their token.
func casedAs(token string, words []string) []string {
	cased := slices.Clone(words)
	switch first := head(cased[0], 1); {
	case countLetters(token) > 1 && token == strings.ToUpper(token):
		for i, word := range cased {
			cased[i] = strings.ToUpper(word)
		}
	case unicode.IsUpper(firstRune(token)):
		cased[0] = strings.ToUpper(first) + cased[0][len(first):]
	}
	return cased
}
