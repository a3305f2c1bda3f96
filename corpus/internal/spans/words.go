package spans

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Text is a text as a file gives it.
type Text struct {
	Text   string
	Line   int
	Tokens gjson.Result // its words, as strings or as objects with "text"; may be absent
	Starts gjson.Result // the first word of each sentence; may be absent
}

// word is in code points.
type word struct {
	start, end     int
	startsSentence bool
}

// Sentences splits a text so that each span is whole words of one sentence.
func (t Text) Sentences(file input.File, splitter split.Splitter, spans []Span) ([]format.Record, error) {
	words := t.givenWords()
	if words == nil {
		records, err := prose.Cut(file, splitter, t.Line, t.Text)
		if err != nil || len(spans) == 0 {
			return records, err
		}
		words = wordsOf(records)
	}
	text := []rune(t.Text)
	var records []format.Record
	ends := []int{}
	for _, w := range cutAtEdges(words, spans, len(text)) {
		if w.startsSentence {
			records, ends = append(records, format.Record{Line: t.Line, Start: w.start}), append(ends, 0)
		}
		last := len(records) - 1
		records[last].Words, ends[last] = append(records[last].Words, string(text[w.start:w.end])), w.end
	}
	for i, record := range records {
		records[i].Text = string(text[record.Start:ends[i]])
		if err := format.CheckWords(file, t.Line, record.Words); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// givenWords returns nil unless the tokens spell all of the text.
func (t Text) givenWords() []word {
	if !t.Tokens.IsArray() {
		return nil
	}
	record := format.Record{Text: t.Text}
	for _, token := range t.Tokens.ForEach {
		if text := token.Get("text").Str; token.IsObject() && strings.TrimSpace(text) != "" {
			record.Words = append(record.Words, text)
		} else if token.Str != "" {
			record.Words = append(record.Words, token.Str)
		}
	}
	if visible(strings.Join(record.Words, " ")) != visible(t.Text) {
		return nil
	}
	words := wordsOf([]format.Record{record})
	for _, start := range t.Starts.Array() {
		if at := start.Int(); at > 0 && at < int64(len(words)) {
			words[at].startsSentence = true
		}
	}
	return words
}

func wordsOf(records []format.Record) (words []word) {
	for _, record := range records {
		for i, offsets := range record.Offsets() {
			words = append(words, word{offsets[0], offsets[1], i == 0})
		}
	}
	return words
}

// cutAtEdges takes spans in order.
func cutAtEdges(words []word, spans []Span, length int) (cut []word) {
	isEdge := make([]bool, length+1)
	for _, span := range spans {
		isEdge[span.Start], isEdge[span.End] = true, true
	}
	coveredUntil := 0
	for _, w := range words {
		for ; len(spans) > 0 && spans[0].Start < w.start; spans = spans[1:] {
			coveredUntil = max(coveredUntil, spans[0].End)
		}
		w.startsSentence = len(cut) == 0 || w.startsSentence && w.start >= coveredUntil
		for at := w.start + 1; at < w.end; at++ {
			if isEdge[at] {
				cut, w = append(cut, word{w.start, at, w.startsSentence}), word{start: at, end: w.end}
			}
		}
		cut = append(cut, w)
	}
	return cut
}

// Values returns each word's tag and the score of its span. The spans are in order.
func Values(records []format.Record, spans []Span) (tags, scores []string, err error) {
	words := wordsOf(records)
	tags, scores = slices.Repeat([]string{tagging.Outside}, len(words)), make([]string, len(words))
	for i, span := range spans {
		if i > 0 && span.Start < spans[i-1].End {
			return nil, nil, fmt.Errorf("has spans that overlap, %q as %s and %q as %s, but a word has one tag", spans[i-1].Text, spans[i-1].Type, span.Text, span.Type)
		}
		first, _ := slices.BinarySearchFunc(words, span.Start, func(w word, start int) int { return w.start - start })
		prefix := "B-"
		for at := first; at < len(words) && words[at].start < span.End; at++ {
			tags[at], scores[at], prefix = prefix+span.Type, span.Score, "I-"
			if span.Type == tagging.Open {
				tags[at] = tagging.Open
			}
		}
	}
	return tags, scores, nil
}
