package split

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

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
