package spans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// The keys of a span, the preferred first.
var (
	offsetKeys = [][2]string{{"start_char", "end_char"}, {"start_offset", "end_offset"}, {"start", "end"}}
	typeKeys   = []string{"label", "labels", "type", "entity_type", "category", "entity_group", "tag", "entity"}
	stringKeys = []string{"text", "entity", "name", "mention", "word", "span", "value"}
)

// Shape is how a tool writes a span.
type Shape struct {
	Start, End, Type string // the keys, or nothing for [start, end, type]
	String           string // the key of an entity that is given as a string, without offsets
	Unit             Unit   // that the tool counts in
}

// isPieces reports whether the shape is that of a transformers pipeline, whose spans are a model's pieces of words.
func (s Shape) isPieces() bool { return s.Type == "entity" || s.Type == "entity_group" }

// List is the spans of one text, as its file gives them.
type List struct {
	Spans []Span
	Shape Shape
}

// Parse reads spans in any tool's layout. It returns format.ErrOther for what is something else.
func Parse(value gjson.Result) (List, error) {
	if text := strings.TrimSpace(value.Str); strings.IndexAny(text, "[{") == 0 && gjson.Valid(text) { // a model's answer, kept as it came
		value = gjson.Parse(text)
	}
	switch {
	case value.Type == gjson.Null:
		return List{}, nil
	case value.IsArray():
		return ParseItems(value.Array())
	case !value.IsObject():
		return List{}, format.ErrOther
	case value.Get(firstKey(value, typeKeys, gjson.Result.IsArray)).IsArray():
		return ParseItems(rowsOf(value))
	}
	return parseByType(value)
}

// ParseItems is Parse for the items of a list.
func ParseItems(items []gjson.Result) (list List, err error) {
	for i, item := range items {
		span, shape, err := parseItem(item)
		switch {
		case err != nil:
			return List{}, err
		case i > 0 && (shape.String == "") != (list.Shape.String == ""):
			return List{}, fmt.Errorf("has entities with offsets and others without")
		}
		list.Spans, list.Shape = append(list.Spans, span), shape
	}
	return list, nil
}

// IsSpan reports whether an item of a list is one that Parse reads.
func IsSpan(item gjson.Result) bool {
	_, _, err := parseItem(item)
	return err == nil
}

func parseItem(item gjson.Result) (Span, Shape, error) {
	shape := Shape{Unit: UTF16} // lists of three are doccano's
	if item.IsObject() {
		shape = shapeOf(item)
	}
	start, end, name := item.Get(cmp.Or(shape.Start, "0")), item.Get(cmp.Or(shape.End, "1")), item.Get(cmp.Or(shape.Type, "2"))
	span := Span{Start: int(start.Int()), End: int(end.Int()), Text: item.Get(cmp.Or(shape.String, "text")).Str}
	switch {
	case item.IsArray() && isString(start) && isString(end) && !name.Exists():
		span.Text, name, shape = start.Str, end, stringShape
	case item.Type != gjson.JSON || !name.Exists() || shape.String == "" && (!isOffset(start) || !isOffset(end)):
		return Span{}, shape, format.ErrOther
	}
	names := name.Array()
	if len(names) != 1 || names[0].Type == gjson.JSON || strings.TrimSpace(names[0].String()) == "" {
		return Span{}, shape, fmt.Errorf("has a span without exactly one label: %.80s", strings.Join(strings.Fields(item.Raw), " "))
	}
	span.Type, span.Score = strings.TrimSpace(names[0].String()), cmp.Or(item.Get("score").Raw, item.Get("confidence").Raw)
	return span, shape, nil
}

// stringShape is for strings whose layout has no keys of its own.
var stringShape = Shape{Type: "label", String: "text"}

func shapeOf(item gjson.Result) (shape Shape) {
	shape.Type = firstKey(item, typeKeys, gjson.Result.Exists)
	for _, keys := range offsetKeys {
		if isOffset(item.Get(keys[0])) {
			shape.Start, shape.End = keys[0], keys[1]
			if shape.Start == "start_offset" {
				shape.Unit = UTF16
			}
			return shape
		}
	}
	shape.String = firstKey(item, slices.DeleteFunc(slices.Clone(stringKeys), func(key string) bool { return key == shape.Type }), isString)
	return shape
}

func firstKey(object gjson.Result, keys []string, test func(gjson.Result) bool) string {
	if at := slices.IndexFunc(keys, func(key string) bool { return test(object.Get(key)) }); at >= 0 {
		return keys[at]
	}
	return ""
}

func isString(value gjson.Result) bool { return value.Type == gjson.String }

func isOffset(value gjson.Result) bool {
	return value.Type == gjson.Number || tagging.IsNumber(value.Str)
}

// rowsOf turns {"start": [0, 9], "label": ["PER", "LOC"]}, as data sets keep spans, into an object for each.
func rowsOf(columns gjson.Result) (rows []gjson.Result) {
	var members [][]string
	for key, column := range columns.ForEach {
		for i, value := range column.Array() {
			if i == len(members) {
				members = append(members, nil)
			}
			members[i] = append(members[i], key.Raw+":"+value.Raw)
		}
	}
	for _, row := range members {
		rows = append(rows, gjson.Parse("{"+strings.Join(row, ",")+"}"))
	}
	return rows
}

// parseByType reads {"PER": ["Ana", "Bo"], "LOC": []}.
func parseByType(types gjson.Result) (List, error) {
	list := List{Shape: stringShape}
	for name, entities := range types.ForEach {
		for _, entity := range entities.Array() {
			if !isString(entity) || strings.TrimSpace(name.Str) == "" {
				return List{}, format.ErrOther
			}
			list.Spans = append(list.Spans, Span{Type: strings.TrimSpace(name.Str), Text: entity.Str})
		}
	}
	return list, nil
}
