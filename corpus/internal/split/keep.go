package split

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Keeping returns a Splitting that also keeps some words whole. s may be nil.
func (s *Splitting) Keeping(words ...string) (*Splitting, error) {
	var more Splitting
	if s != nil {
		more = *s
	}
	more.Whole = slices.Clone(more.Whole)
	rules := New(&Splitting{Whole: words, SplitsHyphens: more.SplitsHyphens})
	for _, word := range words {
		if len(rules.Pieces(word)) != 1 {
			return nil, fmt.Errorf("%q can't be kept whole; give words without spaces, of at most %d characters", word, MaxKeptCharacters)
		}
		more.Whole = append(more.Whole, fold(word))
	}
	more.Whole = slices.Compact(slices.Sorted(slices.Values(more.Whole)))
	return &more, nil
}

// leastUses keeps a word that starts with an apostrophe from being a stray quote, or private.
const leastUses = 3

var (
	ledWord      = regexp.MustCompile(`(?:^|[\s("“])(['‘’]\p{Ll}[\pL\pM]*(?:['’][\pL\pM]+)*)`)
	closingQuote = regexp.MustCompile(`\S['’](?:$|[^\pL])`)
)

// LedByApostrophes returns the words whose first letter is an apostrophe, as in 'yan and 'n. Unlike
// a quote, it is seldom closed, and the word is seldom found without it. It reads the sentences twice.
func LedByApostrophes(sentences iter.Seq2[string, []string]) []string {
	unclosed := votes{}
	for text := range sentences {
		if !strings.ContainsAny(text, "'‘’") {
			continue
		}
		lastClosing := -1
		for _, match := range closingQuote.FindAllStringIndex(text, -1) {
			lastClosing = match[0]
		}
		for _, match := range ledWord.FindAllStringSubmatchIndex(text, -1) {
			word := fold(text[match[2]:match[3]])
			if lastClosing >= match[2] {
				unclosed[word]--
			} else if utf8.RuneCountInString(word) <= MaxKeptCharacters {
				unclosed[word]++
			}
		}
	}
	evidence := votes{}
	for word, count := range unclosed {
		if count >= leastUses {
			evidence[word] = 3 * count // writers leave the apostrophe out too, but not twice as often as they type it
		}
	}
	if len(evidence) == 0 {
		return nil
	}
	for _, words := range sentences {
		for _, word := range words {
			if led := "'" + fold(word); evidence[led] > 0 {
				evidence[led]--
			}
		}
	}
	return evidence.winners()
}
