package jsonl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/objects"
	"github.com/polyview/polyview/corpus/internal/spans"
)

// textLine is a line with running text.
type textLine struct {
	*line
	text  string
	spans []spans.Span // under the first key that has any
	shape spans.Shape
}

func (r *reader) running(o *objects.Object) (format.Block, error) {
	switch value, answer := o.Get(r.text), o.Get("answer").Str; {
	case !value.Exists():
		return format.Block{}, r.lacksError(o, r.text)
	case !isText(value):
		return format.Block{}, r.file.BadRow(o.Number, "%q is not a string, as it is on the first line; put the text in quotes", r.text)
	case o.Get("_input_hash").Exists() && (answer == "reject" || answer == "ignore"): // in Prodigy
		return format.Block{}, nil
	}
	l := &textLine{line: r.newLine(o, nil), text: o.Get(r.text).Str}
	for _, key := range r.spanKeys {
		// A mistake in the spans is for those to hear of who read them, unless there are no words to read them for.
		found, shape, err := l.spansIn(key)
		if err != nil && !errors.Is(err, format.ErrOther) && strings.TrimSpace(l.text) == "" {
			return format.Block{}, r.file.BadRow(o.Number, "the line has spans but no text; remove it")
		}
		if err == nil && len(found) > 0 && l.spans == nil {
			l.spans, l.shape = found, shape
			if _, isKnown := r.shapes[key]; !isKnown {
				r.shapes[key] = shape
			}
		}
	}
	records, err := spans.Text{Text: l.text, Line: o.Number, Tokens: o.Get(r.words), Starts: o.Get(startsKey)}.Sentences(r.file, r.splitter, l.spans)
	l.line = r.newLine(o, records)
	return format.Block{Records: records, Values: l.values, Fill: l.fill}, err
}

func (l *textLine) spansIn(key string) (found []spans.Span, shape spans.Shape, err error) {
	list := l.Get(key)
	if !list.IsArray() && list.Exists() && list.Raw != "null" {
		return nil, shape, format.ErrOther
	}
	for _, item := range list.Array() {
		var span spans.Span
		span, shape, err = spans.Item(item)
		if err != nil {
			return nil, shape, err
		}
		found = append(found, span)
	}
	if len(found) > 0 {
		// Triples under "entities" are spaCy's, which counts as Python does.
		found, shape.InUTF16, err = spans.Place(l.text, found, shape.InUTF16 && (shape.Start != "" || key != "entities"))
	}
	return found, shape, err
}

func (l *textLine) values(field format.Field) ([]string, error) {
	if field.Role == format.Confidence && l.spans != nil {
		_, scores, err := spans.Values(l.records, l.spans)
		return scores, err
	}
	if field.Role == format.Confidence {
		return make([]string, l.words), nil
	}
	// Prodigy leaves out "spans" where there are none.
	if field.Role != format.Spans || !l.Get(field.Name).Exists() && (field.Name != "spans" || !l.Get("_input_hash").Exists()) {
		return l.line.values(field)
	}
	var tags []string
	found, _, err := l.spansIn(field.Name)
	if err == nil {
		tags, _, err = spans.Values(l.records, found)
	}
	if err != nil {
		return nil, l.reader.file.BadRow(l.Number, "%q %w; correct or remove it", field.Name, err)
	}
	return tags, nil
}

func (l *textLine) fill(filling format.Filling) string {
	var edits []input.Cell
	if !l.Get(l.reader.words).Get("0").IsObject() {
		edits = l.listWords()
	}
	if field := filling.Changes[0].Field; field.Role == format.Spans {
		return l.Edited(append(edits, l.Set(field.Name, l.spellSpans(field.Name, filling.Records)))...)
	}
	return l.Edited(append(edits, l.setLists(filling)...)...)
}

// listWords adds the words, so that they are read back as they are. The line's own "offsets" may mean something else.
func (l *textLine) listWords() []input.Cell {
	var words, offsets, starts []string
	for _, record := range l.records {
		starts, words = append(starts, strconv.Itoa(len(words))), append(words, record.Words...)
		for _, offset := range record.Offsets() {
			offsets = append(offsets, l.Array(strconv.Itoa(offset[0]), strconv.Itoa(offset[1])))
		}
	}
	return []input.Cell{l.Set(l.reader.words, l.Array(quoted(words)...)), l.Set("token_offsets", l.Array(offsets...)), l.Set(startsKey, l.Array(starts...))}
}

// usualShapes are for a key under which the file has no span yet.
var usualShapes = map[string]spans.Shape{
	"label":    {InUTF16: true},
	labelsKey:  {InUTF16: true},
	"entities": {Start: "start_offset", End: "end_offset", Type: "label", InUTF16: true},
}

func (l *textLine) shapeOf(key string) spans.Shape {
	if l.spans != nil {
		return l.shape
	}
	for _, shapes := range []map[string]spans.Shape{l.reader.shapes, usualShapes} {
		if shape, found := shapes[key]; found {
			return shape
		}
	}
	return spans.Shape{Start: "start", End: "end", Type: "label"}
}

func (l *textLine) spellSpans(key string, records []format.Record) string {
	var items []string
	shape, tokens := l.shapeOf(key), l.Get(l.reader.words).Array()
	for _, span := range spans.Of(l.text, records, shape.InUTF16) {
		start, end, name := strconv.Itoa(span.Start), strconv.Itoa(span.End), format.JSON(span.Type)
		if shape.Start == "" {
			items = append(items, l.Array(start, end, name))
			continue
		}
		if shape.Type == labelsKey {
			name = l.Array(name)
		}
		members := []string{shape.Start, start, shape.End, end, shape.Type, name}
		if len(tokens) > 0 && tokens[0].IsObject() { // Prodigy needs these too
			first, _ := slices.BinarySearchFunc(tokens, span.Start+1, endsBefore)
			last, _ := slices.BinarySearchFunc(tokens, span.End, endsBefore)
			members = append(members, "token_start", fmt.Sprint(first), "token_end", fmt.Sprint(last))
		}
		items = append(items, l.Nested(members...))
	}
	return l.Array(items...)
}

func endsBefore(token gjson.Result, offset int) int { return int(token.Get("end").Int()) - offset }
