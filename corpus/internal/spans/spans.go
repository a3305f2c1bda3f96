// Package spans goes between tags and entities that are given by their characters or as strings.
// Every format's spans take the same way: Parse, then Passage.Place, then Passage.Sentences and Values.
package spans

import (
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Span is an entity, from Start up to End. Once it is placed, they count code points. The type ? leaves its words open.
type Span struct {
	Start, End int
	Type       string
	Text       string // may be unknown
	Score      string // a number, or nothing
}

// Of returns the entities of sentences that stand in a text, with their words' least confidence as the score.
func Of(text string, records []format.Record, unit Unit) (spans []Span) {
	runes := []rune(text)
	offsets := unit.offsets(runes)
	for _, record := range records {
		labels, words := record.Labels[tagging.NER], record.Offsets()
		for _, entity := range entitiesAndGaps(labels.Tags) {
			start, end := words[entity.Start][0], words[entity.End-1][1]
			if start == end { // its words have no characters of their own in their token
				continue
			}
			span := Span{Start: offsets[start], End: offsets[end], Type: entity.Type, Text: string(runes[start:end])}
			if len(labels.Confidences) > 0 {
				span.Score = format.JSON(slices.Min(labels.Confidences[entity.Start:entity.End]))
			}
			spans = append(spans, span)
		}
	}
	return spans
}

func entitiesAndGaps(tags []string) []tagging.Span {
	entities := tagging.Spans(tags)
	for i, tag := range tags {
		if tag == tagging.Open {
			entities = append(entities, tagging.Span{Type: tagging.Open, Start: i, End: i + 1})
		}
	}
	slices.SortFunc(entities, func(a, b tagging.Span) int { return a.Start - b.Start })
	return entities
}

// Placed is a text's spans, in order and apart, or why they can't be read.
// Beside an error, Spans are those that are certain all the same.
type Placed struct {
	Spans []Span
	Err   error
}

// Values returns each word's tag and the score of its span. Beside an error, the words outside the spans are open.
func (p Placed) Values(records []format.Record) (tags, scores []string) {
	words, rest := wordsOf(records), tagging.Outside
	if p.Err != nil {
		rest = tagging.Open
	}
	tags, scores = slices.Repeat([]string{rest}, len(words)), make([]string, len(words))
	for _, span := range p.Spans {
		first, _ := slices.BinarySearchFunc(words, span.Start, func(w word, start int) int { return w.start - start })
		prefix := "B-"
		for at := first; at < len(words) && words[at].start < span.End; at++ {
			tags[at], scores[at], prefix = prefix+span.Type, span.Score, "I-"
			if span.Type == tagging.Open {
				tags[at] = tagging.Open
			}
		}
	}
	return tags, scores
}
