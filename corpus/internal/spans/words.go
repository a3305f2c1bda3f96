package spans

import (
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
	Tokens gjson.Result // its words: strings, or objects with "text" or with "start" and "end"; may be absent
	Starts gjson.Result // of each sentence: the index of a word, or an object with "start"; may be absent
}

// Passage is a text with the words that it has before any span cuts them.
type Passage struct {
	source  Text
	file    input.File
	records []format.Record // unless the words are given

	// A text without spans or given words needs none of these.
	words  []word
	text   []rune
	isEdge []bool // of a word, by code point
}

// word is in code points.
type word struct {
	start, end     int
	startsSentence bool
}

// Split finds a text's words.
func (t Text) Split(file input.File, splitter split.Splitter) (p *Passage, err error) {
	p = &Passage{source: t, file: file, words: t.givenWords()}
	if p.words == nil {
		p.records, err = prose.Cut(file, splitter, t.Line, t.Text)
	}
	return p, err
}

func (p *Passage) index() {
	if p.isEdge != nil {
		return
	}
	if p.words == nil {
		p.words = wordsOf(unfused(p.records))
	}
	p.text = []rune(p.source.Text)
	p.isEdge = make([]bool, len(p.text)+1)
	for _, w := range p.words {
		p.isEdge[w.start], p.isEdge[w.end] = true, true
	}
}

// Sentences returns the text split so that each placed span is whole words of one sentence.
func (p *Passage) Sentences(spans []Span) ([]format.Record, error) {
	if p.words == nil {
		return p.records, nil
	}
	p.index()
	var records []format.Record
	ends := []int{}
	for _, w := range cutAtEdges(p.words, spans, len(p.text)) {
		if w.startsSentence {
			records, ends = append(records, format.Record{Line: p.source.Line, Start: w.start}), append(ends, 0)
		}
		last := len(records) - 1
		records[last].Words, ends[last] = append(records[last].Words, string(p.text[w.start:w.end])), w.end
	}
	for i, record := range records {
		records[i].Text = string(p.text[record.Start:ends[i]])
		if err := format.CheckWords(p.file, p.source.Line, record.Words); err != nil {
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
	text, covered := []rune(t.Text), int64(0)
	for _, token := range t.Tokens.ForEach {
		spelt := token.Get("text").Str
		if start, end := token.Get("start").Int(), token.Get("end").Int(); spelt == "" && covered <= start && start < end && end <= int64(len(text)) {
			spelt, covered = string(text[start:end]), end
		}
		if token.IsObject() && strings.TrimSpace(spelt) != "" {
			record.Words = append(record.Words, spelt)
		} else if token.Str != "" {
			record.Words = append(record.Words, token.Str)
		}
	}
	if visible(strings.Join(record.Words, " ")) != visible(t.Text) {
		return nil
	}
	words := wordsOf([]format.Record{record})
	for _, start := range t.Starts.Array() {
		at := int(start.Int())
		if start.IsObject() {
			at, _ = slices.BinarySearchFunc(words, int(start.Get("start").Int()), func(w word, start int) int { return w.start - start })
		}
		if at > 0 && at < len(words) {
			words[at].startsSentence = true
		}
	}
	return words
}

// unfused leaves a multiword token whole unless its words spell it, since spans mark what stands in the text.
func unfused(records []format.Record) []format.Record {
	records = slices.Clone(records)
	for i, record := range records {
		if record.Fused == nil {
			continue
		}
		records[i].Words, records[i].Fused = nil, nil
		for _, token := range tagging.Tokens(record.Words, record.Fused) {
			if strings.Join(token.Words, "") != token.Text {
				token.Words = []string{token.Text}
			}
			records[i].Words = append(records[i].Words, token.Words...)
		}
	}
	return records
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
