package jsonl

import (
	"cmp"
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
	text   string
	placed map[string]spans.Placed // by key
	marked string                  // the first key that has any spans
}

func (r *reader) textOf(o *objects.Object) spans.Text {
	text := spans.Text{Text: o.Get(r.text).Str, Line: o.Number, Tokens: o.Get(r.words), Starts: o.Get(startsKey)}
	if !text.Starts.Exists() {
		text.Starts = o.Get("sents") // in spaCy
	}
	return text
}

func (r *reader) running(o *objects.Object) (format.Block, error) {
	switch value := o.Get(r.text); {
	case !value.Exists():
		return format.Block{}, r.lacksError(o, r.text)
	case !isText(value):
		return format.Block{}, r.file.BadRow(o.Number, "%q is not a string, as it is on the first line; put the text in quotes", r.text)
	}
	text := r.textOf(o)
	passage, err := text.Split(r.file, r.splitter)
	if err != nil {
		return format.Block{}, err
	}
	l := &textLine{text: text.Text, placed: map[string]spans.Placed{}}
	for _, key := range r.spanKeys {
		placed := r.place(o, key, passage)
		// A mistake in the spans is for those to hear of who read them, unless there are no words to read them for.
		if placed.Err != nil && !errors.Is(placed.Err, format.ErrOther) && strings.TrimSpace(l.text) == "" {
			return format.Block{}, r.file.BadRow(o.Number, "the line has spans but no text; remove it")
		}
		l.placed[key] = placed
		if len(placed.Spans) > 0 {
			l.marked = cmp.Or(l.marked, key)
		}
	}
	records, err := passage.Sentences(l.placed[l.marked].Spans)
	l.line = r.newLine(o, records)
	return format.Block{Records: records, Values: l.values, Fill: l.fill}, err
}

func (r *reader) place(o *objects.Object, key string, passage *spans.Passage) spans.Placed {
	list, err := parseSpans(o, key)
	_, hasSpans := r.shapes[key]
	switch {
	case errors.Is(err, format.ErrOther) && hasSpans:
		return spans.Placed{Err: errors.New("is not a list of spans, as it is on other lines")}
	case err != nil:
		return spans.Placed{Err: err}
	case list.Shape.String != "" && !hasSpans && (o.Get(key).IsObject() || !list.IsIn(o.Get(r.text).Str)):
		return spans.Placed{Err: format.ErrOther} // such as the topics of a text
	case isYesOrNo(o) && len(list.Spans) > 0:
		return spans.Placed{Err: errYesOrNo}
	}
	return passage.Place(list, &r.habits)
}

func parseSpans(o *objects.Object, key string) (spans.List, error) {
	list, err := spans.Parse(o.Get(key))
	if key == "entities" && list.Shape.Start == "" { // lists of three under this key are spaCy's
		list.Shape.Unit = spans.CodePoints
	}
	return list, err
}

func (l *textLine) values(field format.Field) ([]string, error) {
	isThere := l.Get(field.Name).Exists()
	switch {
	case field.Role == format.Confidence && l.marked == "":
		return make([]string, l.words), nil
	case field.Role == format.Confidence:
		_, scores := l.placed[l.marked].Values(l.records)
		return scores, nil
	case field.Role != format.Spans && !isThere && l.hasTokenValues(field):
		return l.tokenValues(field)
	case field.Role != format.Spans || !isThere && !l.omitsEmpty(field.Name):
		return l.line.values(field)
	}
	placed := l.placed[field.Name]
	tags, _ := placed.Values(l.records)
	switch {
	case errors.Is(placed.Err, errYesOrNo):
		return nil, l.reader.file.ErrorAt(l.Number, "%w", placed.Err)
	case placed.Err != nil:
		return tags, l.reader.file.BadRow(l.Number, "%q %w; correct or remove it", field.Name, placed.Err)
	}
	return tags, nil
}

func (l *textLine) fill(filling format.Filling) string {
	var edits []input.Cell
	if !l.firstToken().IsObject() {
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
	"label":    {Unit: spans.UTF16},
	labelsKey:  {Unit: spans.UTF16},
	"entities": {Start: "start_offset", End: "end_offset", Type: "label", Unit: spans.UTF16},
}

// shapeOf gives offsets to entities that the file has as strings.
func (r *reader) shapeOf(key string) spans.Shape {
	shape, found := r.shapes[key]
	if !found {
		shape, found = usualShapes[key]
	}
	if !found || shape.String != "" {
		shape.Start, shape.End, shape.Type = "start", "end", cmp.Or(shape.Type, "label")
	}
	shape.Unit = r.habits.Best(shape.Unit)[0]
	return shape
}

func (l *textLine) spellSpans(key string, records []format.Record) string {
	var items []string
	shape, tokens := l.reader.shapeOf(key), l.Get(l.reader.words).Array()
	for _, span := range spans.Of(l.text, records, shape.Unit) {
		start, end, name := strconv.Itoa(span.Start), strconv.Itoa(span.End), format.JSON(span.Type)
		if shape.Start == "" {
			items = append(items, l.Array(start, end, name))
			continue
		}
		if shape.Type == labelsKey {
			name = l.Array(name)
		}
		members := []string{shape.Start, start, shape.End, end, shape.Type, name}
		if shape.String != "" {
			members = append(members, shape.String, format.JSON(span.Text))
		}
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
