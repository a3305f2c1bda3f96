package split

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

const (
	checkFolds = 5
	// mostCheckedWords are enough for a figure, and bound the time of a check.
	mostCheckedWords = 5000
)

// Comparison is how raw text is split, beside how it was labelled.
type Comparison struct {
	Sentences, WrongSentences int
	Words, WrongWords         int
	// Torn counts the wrong words whose token has no space, and is cut all the same.
	Torn int
	// Wrong is the first token with wrong words, and Pieces the words that stand in its place. FirstTorn is the first torn one.
	Wrong, FirstTorn string
	Labeled, Pieces  []string
	// IsGuessed says that most of the sentences don't show their text.
	IsGuessed bool
}

// Check splits each fifth of the labelled sentences as one paragraph, by the rules that would be stored without it.
func (l *Learner) Check(labeled []tagging.Sentence) (c Comparison, err error) {
	labeled = evenSample(labeled, mostCheckedWords)
	examples := evenSample(l.examples(labeled), mostCheckedWords)
	// The lists of all the sentences help to guess a text, and have no say in how it is then split.
	lists, guessed := New(learnLists(labeled, Version)), 0
	for fold := range min(checkFolds, len(labeled)) {
		var heldOut []written
		isHeldOut := map[string]bool{}
		for i := fold; i < len(labeled); i += checkFolds {
			sentence := writtenAs(labeled[i], lists)
			heldOut, isHeldOut[labeled[i].Key()], guessed = append(heldOut, sentence), true, guessed+countIf(sentence.isGuessed)
		}
		rules, err := l.learn(slices.DeleteFunc(slices.Clone(examples), func(s tagging.Sentence) bool { return isHeldOut[s.Key()] }))
		if err != nil {
			return c, err
		}
		c.add(heldOut, New(rules.Shared()))
	}
	c.IsGuessed = 2*guessed > len(labeled)
	return c, nil
}

// placed is a word with the bytes of its token, which is how the CoNLL 2018 scorer knows one.
type placed struct {
	start, end int
	word       string
}

func (c *Comparison) add(heldOut []written, rules Splitter) {
	var paragraph strings.Builder
	for _, sentence := range heldOut {
		paragraph.WriteString(sentence.text + " ")
	}
	words, isSentence := rules.placeAll(paragraph.String())
	offset := 0
	for _, sentence := range heldOut {
		c.Sentences++
		c.WrongSentences += countIf(!isSentence[[2]int{offset + sentence.starts[0], offset + sentence.end(len(sentence.tokens)-1)}])
		for i, token := range sentence.tokens {
			start, end := offset+sentence.starts[i], offset+sentence.end(i)
			for len(words) > 0 && words[0].end <= start {
				words = words[1:]
			}
			overlapping := 0
			for overlapping < len(words) && words[overlapping].start < end {
				overlapping++
			}
			c.addToken(token, start, end, words[:overlapping])
		}
		offset += len(sentence.text + " ")
	}
}

func (c *Comparison) addToken(token tagging.Token, start, end int, found []placed) {
	wrong := 0
	for _, word := range token.Words {
		wrong += countIf(!slices.ContainsFunc(found, func(p placed) bool {
			return p.start == start && p.end == end && strings.EqualFold(p.word, word)
		}))
	}
	if wrong > 0 && c.WrongWords == 0 {
		c.Wrong, c.Labeled = token.Text, token.Words
		for _, p := range found {
			c.Pieces = append(c.Pieces, p.word)
		}
	}
	if len(found) > 1 && found[0].end < end && !strings.Contains(token.Text, " ") {
		if c.Torn == 0 {
			c.FirstTorn = token.Text
		}
		c.Torn += wrong
	}
	c.Words, c.WrongWords = c.Words+len(token.Words), c.WrongWords+wrong
}

// placeAll returns the words of a text, and the bytes that each sentence spans.
func (s Splitter) placeAll(text string) (words []placed, isSentence map[[2]int]bool) {
	isSentence = map[[2]int]bool{}
	start := 0
	for end := range s.Ends(text, true) {
		first, at := len(words), start
		for token := range s.Tokens(strings.TrimSpace(text[start:end])) {
			at += strings.Index(text[at:], token)
			several := s.Expand(token)
			if several == nil {
				several = []string{token}
			}
			for _, word := range several {
				words = append(words, placed{at, at + len(token), word})
			}
			at += len(token)
		}
		if len(words) > first {
			isSentence[[2]int{words[first].start, at}] = true
		}
		start = end
	}
	return words, isSentence
}
