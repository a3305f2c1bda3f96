package split

import (
	"strings"
	"unicode"
)

const maxPhrases = 2000

// findPhrases returns the pairs of words in lower case that raw text has together for much of the rarer one's uses.
func findPhrases(lines []string, words map[string]habits) []string {
	pairs, last := votes{}, use{}
	for u := range usesIn(lines) {
		if u.isInside && unicode.IsLower(firstRune(last.written)) && unicode.IsLower(firstRune(u.written)) && words[u.word].uses >= leastUses {
			pairs[last.word+" "+u.word]++
		}
		last = u
	}
	for pair, count := range pairs {
		left, right, _ := strings.Cut(pair, " ")
		if count < leastUses || 4*count < min(words[left].uses, words[right].uses) || !isQuotable(left, MaxKeptCharacters) || !isQuotable(right, MaxKeptCharacters) {
			delete(pairs, pair)
		}
	}
	return pairs.first(maxPhrases)
}
