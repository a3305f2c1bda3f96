// Package spans goes between tags and entities that are given by their characters, as annotation tools give them.
package spans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Span is an entity, from Start up to End in code points. The type ? leaves its words open.
type Span struct {
	Start, End int
	Type       string
	Text       string // may be unknown
	Score      string // a number, or nothing
}

// Shape is how a tool writes a span.
type Shape struct {
	Start, End, Type string // the keys, or nothing for [start, end, type]
	InUTF16          bool   // offsets count as JavaScript does
}

// Item reads a span in any tool's shape. It returns format.ErrOther for anything else.
func Item(item gjson.Result) (Span, Shape, error) {
	var shape Shape
	for _, keys := range [][2]string{{"start", "end"}, {"start_offset", "end_offset"}, {"start_char", "end_char"}} {
		if item.IsObject() && item.Get(keys[0]).Exists() {
			shape.Start, shape.End, shape.InUTF16 = keys[0], keys[1], keys[0] == "start_offset"
		}
	}
	for _, key := range []string{"entity", "entity_group", "type", "labels", "label"} {
		if shape.Start != "" && item.Get(key).Exists() {
			shape.Type = key
		}
	}
	shape.InUTF16 = shape.InUTF16 || item.IsArray()
	start, end, name := item.Get(cmp.Or(shape.Start, "0")), item.Get(cmp.Or(shape.End, "1")), item.Get(cmp.Or(shape.Type, "2"))
	if item.Type != gjson.JSON || start.Type != gjson.Number || end.Type != gjson.Number || !name.Exists() {
		return Span{}, shape, format.ErrOther
	}
	names := name.Array()
	if len(names) != 1 || names[0].Type == gjson.JSON || strings.TrimSpace(names[0].String()) == "" {
		return Span{}, shape, fmt.Errorf("has a span from %s to %s without exactly one label", start.Raw, end.Raw)
	}
	span := Span{Start: int(start.Int()), End: int(end.Int()), Type: strings.TrimSpace(names[0].String()), Text: item.Get("text").Str}
	span.Score = cmp.Or(item.Get("score").Raw, item.Get("confidence").Raw)
	return span, shape, nil
}

// Place checks spans against their text, and returns them in order, in code points and without space at
// their edges. Scripts write a tool's shape with their own offsets, so those of the other unit win where only they fit.
func Place(text string, spans []Span, inUTF16 bool) (placed []Span, wasUTF16 bool, err error) {
	runes := []rune(text)
	readings := map[bool][]Span{false: spans, true: fromUTF16(runes, spans)}
	if misfits(runes, readings[!inUTF16]) < misfits(runes, readings[inUTF16]) {
		inUTF16 = !inUTF16
	}
	for i, span := range readings[inUTF16] {
		if !span.isIn(runes) {
			return nil, false, fmt.Errorf("has a span from %d to %d that is empty, lies outside the text or is not the text that it quotes", spans[i].Start, spans[i].End)
		}
		for unicode.IsSpace(runes[span.Start]) {
			span.Start++
		}
		for unicode.IsSpace(runes[span.End-1]) {
			span.End--
		}
		span.Text = string(runes[span.Start:min(span.End, span.Start+quotedLength)])
		placed = append(placed, span)
	}
	slices.SortStableFunc(placed, func(a, b Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return slices.Compact(placed), inUTF16, nil
}

// quotedLength is how much of a span a message shows.
const quotedLength = 40

func (s Span) isIn(text []rune) bool {
	if s.Start < 0 || s.End > len(text) || s.Start >= s.End {
		return false
	}
	own := text[s.Start:s.End]
	return slices.ContainsFunc(own, func(r rune) bool { return !unicode.IsSpace(r) }) && (s.Text == "" || visible(s.Text) == visible(string(own)))
}

// visible drops line breaks too as Label Studio quotes them, with a backslash.
func visible(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, `\n`, "")), "")
}

// misfits counts the edges that are not those of a word.
func misfits(text []rune, spans []Span) (count int) {
	isInside := func(at int) bool {
		return at > 0 && at < len(text) && unicode.In(text[at-1], unicode.L, unicode.N) && unicode.In(text[at], unicode.L, unicode.M, unicode.N)
	}
	for _, span := range spans {
		switch {
		case !span.isIn(text):
			count += len(spans) + 1
		case isInside(span.Start) || isInside(span.End) || unicode.IsSpace(text[span.Start]) || unicode.IsSpace(text[span.End-1]):
			count++
		}
	}
	return count
}

// units returns the offset in UTF-16 of each code point, and of the end.
func units(text []rune) []int {
	offsets := make([]int, 1, 1+len(text))
	for i, r := range text {
		offsets = append(offsets, offsets[i]+utf16.RuneLen(r))
	}
	return offsets
}

func fromUTF16(text []rune, spans []Span) []Span {
	offsets, converted := units(text), slices.Clone(spans)
	for i, span := range spans {
		start, hasStart := slices.BinarySearch(offsets, span.Start)
		end, hasEnd := slices.BinarySearch(offsets, span.End)
		if !hasStart || !hasEnd {
			start = -1
		}
		converted[i].Start, converted[i].End = start, end
	}
	return converted
}

// Of returns the entities of sentences that stand in a text, with their words' least confidence as the score.
func Of(text string, records []format.Record, inUTF16 bool) (spans []Span) {
	runes := []rune(text)
	offsets := units(runes)
	for _, record := range records {
		labels, words := record.Labels[tagging.NER], record.Offsets()
		for _, entity := range entitiesAndGaps(labels.Tags) {
			span := Span{Start: words[entity.Start][0], End: words[entity.End-1][1], Type: entity.Type}
			span.Text = string(runes[span.Start:span.End])
			if len(labels.Confidences) > 0 {
				span.Score = format.JSON(slices.Min(labels.Confidences[entity.Start:entity.End]))
			}
			if inUTF16 {
				span.Start, span.End = offsets[span.Start], offsets[span.End]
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
