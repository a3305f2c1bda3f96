package dataset

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus"
)

// Nobody wants to label a sentence with fewer or more words.
const fewestWords, mostWords = 3, 100

// WorthLabeling leaves out scraps, tables, lists of links, the labelled sentences, and any that repeats an earlier one but for case and numbers.
func WorthLabeling(text, labeled []corpus.Sentence) []corpus.Sentence {
	seen := map[string]bool{}
	for _, sentence := range labeled {
		seen[letters(sentence)] = true
	}
	return slices.DeleteFunc(slices.Clone(text), func(sentence corpus.Sentence) bool {
		key := letters(sentence)
		repeated := seen[key]
		seen[key] = true
		return repeated || !isProse(sentence.Words)
	})
}

func letters(sentence corpus.Sentence) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark) {
			return unicode.ToLower(r)
		}
		return -1
	}, sentence.Key())
}

func isProse(words []string) bool {
	const longestWord = 120 // bytes
	different := map[string]bool{}
	for _, word := range words {
		if strings.ContainsFunc(word, unicode.IsLetter) && !strings.Contains(word, "://") && len(word) <= longestWord {
			different[word] = true
		}
	}
	return len(words) >= fewestWords && len(words) <= mostWords && 5*len(different) >= 2*len(words)
}
