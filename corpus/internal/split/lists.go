package split

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// openerWeight is how many uses as a suffix one use at the start of a clause outweighs.
const openerWeight = 100

var (
	// abbreviationOrClitic matches u.s., 'yan and -lo, but nothing with a digit, a slash or an @.
	abbreviationOrClitic = regexp.MustCompile(`^[\pL\pM]*([.'-][\pL\pM]*)+$`)
	prefixClitic         = regexp.MustCompile(`^[\pL\pM]{1,6}'$`)
	suffixClitic         = regexp.MustCompile(`^('[\pL\pM]{1,3}|\pL'\pL)$`)
	initials             = regexp.MustCompile(`^(\pL\pM*\.)+$`)
)

// learnLists finds the abbreviations and clitics. It needs only the words of the sentences, and not their text.
func learnLists(labeled []tagging.Sentence, version int) *Splitting {
	learnt := &Splitting{Version: version, SplitsHyphens: splitsHyphens(labeled)}
	rules := New(learnt)
	whole, prefixes, suffixes := votes{}, votes{}, votes{}
	var unspaced, openers []string
	for _, sentence := range labeled {
		for i, written := range sentence.Words {
			if isPlainWord(written) {
				continue
			}
			word := fold(written)
			if IsUnspaced(word) {
				unspaced = append(unspaced, word)
			}
			prefixes[possiblePrefix(word)]--
			for _, suffix := range possibleSuffixes(word) {
				suffixes[suffix]--
			}
			if !mayBeKept(sentence, i) || version == 0 && isOfPerson(sentence, i) { // later versions keep names private
				continue
			}
			if len(rules.pieces(written)) > 1 {
				whole[word]++
			}
			if prefixClitic.MatchString(word) {
				prefixes[word]++
			}
			if suffixClitic.MatchString(word) {
				suffixes[word]++
				if i == 0 || strings.Contains(",;:(", sentence.Words[i-1]) {
					openers = append(openers, word)
				}
			}
		}
	}
	// What has no word before it to lean on is a word itself, as 'n is in Afrikaans. One slip in a large corpus shows nothing.
	for _, word := range openers {
		suffixes[word] -= openerWeight
	}
	learnt.Characters = tagging.Share(unspaced, func(word string) bool { return len(rules.pieces(word)) == 1 }) > 0.9
	learnt.Whole, learnt.Prefixes, learnt.Suffixes = whole.winners(), prefixes.winners(), suffixes.winners()
	return learnt
}

func splitsHyphens(labeled []tagging.Sentence) bool {
	lone, hyphenated := 0, 0
	for _, sentence := range labeled {
		for _, word := range sentence.Words {
			if word == "-" {
				lone++
			} else if hasInnerHyphen(word) {
				hyphenated++
			}
		}
	}
	// Lone hyphens are also dashes, so they must clearly outnumber the others.
	return lone > 3*hyphenated
}

func hasInnerHyphen(word string) bool { return strings.Contains(strings.Trim(word, "-"), "-") }

// mayBeKept reports whether a word has the form of an abbreviation, a clitic or a run of punctuation.
func mayBeKept(sentence tagging.Sentence, index int) bool {
	written := sentence.Words[index]
	word := fold(written)
	switch {
	case utf8.RuneCountInString(word) > MaxKeptCharacters:
		return false
	case !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPunct(r) && !unicode.IsSymbol(r) }):
		return true
	case !abbreviationOrClitic.MatchString(word):
		return false
	case strings.ContainsFunc(written, unicode.IsUpper) && (hasInnerHyphen(word) || index > 0 && !strings.HasSuffix(word, ".")): // Jo-Ann, 'Ali
		return false
	}
	return !strings.HasSuffix(word, ".") || index < len(sentence.Words)-1 // a last stop may be the sentence's
}

func isOfPerson(sentence tagging.Sentence, index int) bool {
	word := fold(sentence.Words[index])
	return index < len(sentence.Tags) && strings.Contains(strings.ToUpper(sentence.Tags[index]), "-PER") && bare(word) != "" && !initials.MatchString(word)
}

// votes counts how often each word stands alone, less how often it doesn't.
type votes map[string]int

func (v votes) winners() []string { return v.first(maxKeptWords) }

func (v votes) first(most int) []string {
	maps.DeleteFunc(v, func(_ string, count int) bool { return count <= 0 })
	ranked := tagging.CommonestFirst(v)
	ranked = ranked[:min(len(ranked), most)]
	slices.Sort(ranked)
	return ranked
}
