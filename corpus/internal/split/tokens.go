package split

import (
	"iter"
	"strings"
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
			if len(p.weights) == 0 || strings.TrimLeftFunc(chunk, spells) == "" || len(chunk) > mostLearntBytes {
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
