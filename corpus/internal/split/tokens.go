package split

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// mostLearntBytes is the length of the longest chunk or token that is not left to the rules.
	mostLearntBytes = 120
	// mostJoined is how many parts a word with spaces may have.
	mostJoined = 4
)

// Tokens splits a sentence into what stands in its text. Expand gives the words of each.
func (s Splitter) Tokens(text string) iter.Seq[string] {
	if len(s.corrections.Spaces)+len(s.phrases) == 0 {
		return s.unspacedTokens(text)
	}
	return func(yield func(string) bool) {
		p := place{weights: s.corrections.Spaces}
		var last string
		start, end, parts := 0, 0, 0 // of the token at hand
		for token := range s.unspacedTokens(text) {
			at := end + strings.Index(text[end:], token)
			if parts < mostJoined && mayJoin(last, text[end:at], token) {
				p.describeSpace(last, token, s.phrases)
			} else {
				p.ask(false)
			}
			if !p.isYes() {
				if parts > 0 && !yield(text[start:end]) {
					return
				}
				start, parts = at, 0
			}
			last, end, parts = token, at+len(token), parts+1
		}
		if parts > 0 {
			yield(text[start:end])
		}
	}
}

func mayJoin(left, gap, right string) bool {
	return gap == " " && isAlphanumeric(lastRune(left)) && isAlphanumeric(firstRune(right))
}

func (s Splitter) unspacedTokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		c, p := chunker{Splitter: s}, place{weights: s.corrections.Tokens}
		for chunk, rest := nextChunk(text); chunk != ""; {
			next, afterNext := nextChunk(rest)
			if len(p.weights) == 0 || isPlainWord(chunk) || len(chunk) > mostLearntBytes {
				if !c.cut(chunk, rest == "", yield) {
					return
				}
			} else if !yieldAll(c.correctedCut(chunk, next, &p), yield) {
				return
			}
			chunk, rest = next, afterNext
		}
	}
}

func yieldAll(tokens []string, yield func(string) bool) bool {
	for _, token := range tokens {
		if !yield(token) {
			return false
		}
	}
	return true
}

// ruledEnds returns a chunk's tokens by the rules and, unless the rules have the last word, whether one ends at each byte.
func (c *chunker) ruledEnds(chunk, next string) (tokens []string, isEnd []bool) {
	isEnd = make([]bool, len(chunk)+1)
	end, isListed := 0, false
	c.cut(chunk, next == "", func(token string) bool {
		tokens, end = append(tokens, token), end+len(token)
		isEnd[end], isListed = true, isListed || c.isListed(token)
		return true
	})
	if _, addressEnd := findAddress(chunk); isListed || addressEnd > 0 || end < len(chunk) {
		return tokens, nil
	}
	return tokens, isEnd
}

func (s Splitter) isListed(word string) bool { return len(s.whole) > 0 && s.whole[fold(word)] }

// joints yields the index of each of a chunk's runs that a token may end before, and its byte.
func joints(runs []string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		at := 0
		for i := 1; i < len(runs); i++ {
			at += len(runs[i-1])
			if mayPart(runs[i-1], runs[i]) && !yield(i, at) {
				return
			}
		}
	}
}

func (c *chunker) correctedCut(chunk, next string, p *place) []string {
	tokens, isEnd := c.ruledEnds(chunk, next)
	if isEnd == nil {
		return tokens
	}
	runs := runsIn(chunk)
	for run, at := range joints(runs) {
		p.describeJoint(runs, run, next, isEnd[at])
		isEnd[at] = p.isYes()
	}
	tokens, start := tokens[:0], 0
	for end := range isEnd {
		if isEnd[end] {
			tokens, start = append(tokens, chunk[start:end]), end
		}
	}
	return tokens
}

// seams yields each byte of a token at which a word may end, with the token's two parts in lower case.
func seams(token string) iter.Seq2[int, [2]string] {
	return func(yield func(int, [2]string) bool) {
		if _, addressEnd := findAddress(token); addressEnd > 0 || len(token) > mostLearntBytes || strings.Contains(token, " ") {
			return
		}
		lower, inLower := strings.ToLower(token), 0 // which has as many characters
		for at, r := range token {
			last := lastRune(token[:at])
			isInNumber := unicode.IsDigit(last) && unicode.IsDigit(r)
			if at > 0 && !isInNumber && !unicode.IsSpace(last) && !isUnseen(last) && mayPart("a", token[at:]) && !yield(at, [2]string{lower[:inLower], lower[inLower:]}) {
				return
			}
			inLower += utf8.RuneLen(unicode.ToLower(r))
		}
	}
}

// Expand returns the words of a multiword token, and nil for a token that is one word.
func (s Splitter) Expand(token string) []string {
	if len(s.contractions)+len(s.corrections.Words)+len(s.lifted) == 0 || s.isListed(token) {
		return nil
	}
	if len(s.contractions) > 0 {
		if words, found := s.contractions[fold(token)]; found {
			return casedAs(token, words)
		}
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
	cased := append([]string(nil), words...)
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
