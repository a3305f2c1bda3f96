package corpus

import (
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/format"
)

// SplitAlike returns corpora with entities of one text, split into the same words and sentences, so that an entity is
// compared by its characters. Spans have a say in how their text is split, so two files of spans differ there.
// A word ends where it does in any of them, and a sentence where it does in all.
//
// It returns them as they are if none has spans, or if their texts differ in more than spaces. One that is nil stays so.
func SplitAlike(given ...*Corpus) []*Corpus {
	corpora := slices.DeleteFunc(slices.Clone(given), func(c *Corpus) bool { return c == nil })
	isSplitOtherwise := func(c *Corpus) bool { return SameWords(corpora[0], c) != nil }
	if !slices.ContainsFunc(corpora, func(c *Corpus) bool { return c.hasSpans }) || !slices.ContainsFunc(corpora, isSplitOtherwise) {
		return given
	}
	text := corpora[0].characters()
	if slices.ContainsFunc(corpora, func(c *Corpus) bool { return c.characters() != text }) {
		return given
	}
	e := ends{text: text, ofWord: make([]bool, len(text)+1), ofSentence: map[int]int{}, corpora: len(corpora)}
	for _, c := range corpora {
		e.add(c)
	}
	alike := make([]*Corpus, len(given))
	for i, c := range given {
		if c != nil {
			alike[i] = e.resplit(c)
		}
	}
	return alike
}

func withoutSpaces(word string) string {
	return strings.Join(strings.FieldsFunc(word, unicode.IsSpace), "")
}

func (c *Corpus) characters() string {
	var text strings.Builder
	for _, sentence := range c.Sentences {
		text.WriteString(withoutSpaces(strings.Join(sentence.Words, "")))
	}
	return text.String()
}

// ends has where words and sentences end in a text without spaces, by byte.
type ends struct {
	text       string
	ofWord     []bool
	ofSentence map[int]int // how many of the corpora end one there
	corpora    int
}

func (e ends) add(c *Corpus) {
	at := 0
	for _, sentence := range c.Sentences {
		start := at
		for _, word := range sentence.Words {
			at += len(withoutSpaces(word))
			e.ofWord[at] = true
		}
		if at > start {
			e.ofSentence[at]++
		}
	}
}

func (e ends) resplit(c *Corpus) *Corpus {
	alike := *c
	alike.Sentences, alike.records, alike.writtenTags, alike.blocks = nil, nil, nil, nil
	start, written := 0, c.WrittenTags()
	for i, sentence := range c.Sentences {
		for j, word := range sentence.Words {
			tag, writtenTag := sentence.Tags[j], written[i][j]
			for end := start + len(withoutSpaces(word)); start < end; {
				if start == 0 || e.ofSentence[start] == e.corpora {
					alike.Sentences, alike.records = append(alike.Sentences, Sentence{Line: sentence.Line}), append(alike.records, &format.Record{})
					alike.writtenTags = append(alike.writtenTags, nil)
				}
				length, last := 1+slices.Index(e.ofWord[start+1:], true), len(alike.Sentences)-1
				s, record := &alike.Sentences[last], alike.records[last]
				s.Words, s.Tags = append(s.Words, e.text[start:start+length]), append(s.Tags, tag)
				record.Line, record.Lines = s.Line, append(record.Lines, c.lineOf(i, j))
				alike.writtenTags[last] = append(alike.writtenTags[last], writtenTag)
				if prefix, entityType := SplitTag(tag); prefix == 'B' {
					tag, writtenTag = "I-"+entityType, "I-"+entityType
				}
				start += length
			}
		}
	}
	return &alike
}
