package split

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// freeLetters are too few to give anything away.
const freeLetters = 2

// vocabulary knows which words belong to the language, and not to what a text is about. A stored Splitting quotes no others.
type vocabulary struct {
	raw     map[string]habits
	labeled map[string]labelCounts
}

type labelCounts struct {
	habits
	taggedName, taggedOther int
}

func newVocabulary(labeled []tagging.Sentence, raw map[string]habits) vocabulary {
	v := vocabulary{raw: raw, labeled: map[string]labelCounts{}}
	for _, sentence := range labeled {
		isName := namesIn(sentence)
		for i, written := range sentence.Words {
			v.count(written, sentence, isName, i, i+1)
		}
		if sentence.Wording == nil {
			continue
		}
		for _, token := range sentence.Wording.Fused {
			if 0 <= token.Start && token.Start < token.End && token.End <= len(sentence.Words) {
				v.count(token.Text, sentence, isName, token.Start, token.End)
			}
		}
	}
	return v
}

// count notes a token, which stands for a sentence's words from start up to end.
func (v vocabulary) count(token string, sentence tagging.Sentence, isName []bool, start, end int) {
	word := fold(bare(token))
	counts := v.labeled[word]
	counts.add(use{written: bare(token), isInside: start > 0, hasStop: strings.HasSuffix(token, ".")})
	switch {
	case isName == nil:
	case slices.Contains(isName[start:end], true):
		counts.taggedName += countIf(!isTitle(sentence.Words[start:], isName[start:]))
	case start >= len(sentence.Tags) || sentence.Tags[start] != tagging.Open:
		counts.taggedOther++
	}
	v.labeled[word] = counts
}

// namesIn returns nil unless a sentence's labels say which of its words are in names.
func namesIn(sentence tagging.Sentence) []bool {
	var isName []bool
	if sentence.Wording != nil && len(sentence.Wording.IsName) == len(sentence.Words) {
		isName = slices.Clone(sentence.Wording.IsName)
	}
	if len(sentence.Tags) != len(sentence.Words) || sentence.Heads != nil {
		return isName
	}
	isName = append(isName, make([]bool, len(sentence.Words)-len(isName))...)
	for i, tag := range sentence.Tags {
		prefix, _ := tagging.SplitTag(tag)
		isName[i] = isName[i] || prefix != 0 && prefix != 'O' || tag == "PROPN" || strings.HasPrefix(tag, "NNP")
	}
	return isName
}

// isTitle reports whether the first word is short, has a full stop, and leads the rest of a name, as Dr. does.
func isTitle(words []string, isName []bool) bool {
	hasStop := strings.HasSuffix(words[0], ".") || len(words) > 1 && words[1] == "."
	return hasStop && countLetters(words[0]) <= mostAbbreviationLetters && len(words) > 1 && isName[1]
}

// isName goes by the labels, and otherwise by capitals. Words such as "de" are in names too, but mostly elsewhere.
func (v vocabulary) isName(word string) bool {
	word = fold(bare(word))
	raw, labeled := v.raw[word], v.labeled[word]
	lowerCase := raw.lowerCase + labeled.lowerCase
	switch letters := countLetters(word); {
	case letters <= 1 || letters <= freeLetters && lowerCase > 0:
		return false
	case labeled.taggedName > 0 && 3*labeled.taggedName >= labeled.taggedOther:
		return true
	case letters <= mostAbbreviationLetters && 2*(raw.stops+labeled.stops) >= raw.uses+labeled.uses: // a title
		return false
	}
	return unicode.IsLower(firstRune(word)) && lowerCase <= raw.asName+labeled.asName
}

// isCommon reports whether a word may be quoted. Without capitals, only a label can tell that it is no name.
func (v vocabulary) isCommon(word string) bool {
	word = fold(bare(word))
	raw, labeled := v.raw[word], v.labeled[word]
	switch {
	case strings.ContainsFunc(word, unicode.IsDigit) || v.isName(word):
		return false
	case countLetters(word) <= freeLetters:
		return true
	}
	return max(raw.uses, labeled.uses) >= leastUses && (!isCaseless(firstRune(word)) || labeled.taggedOther > 0)
}
