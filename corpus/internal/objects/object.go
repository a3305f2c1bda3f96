// Package objects reads a file of JSON objects, a line each or in one array, and
// edits their values in place. The formats that are JSON share it.
package objects

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
)

// Object is a JSON object, and the text around it. Its values stay as they are written.
type Object struct {
	input.Line
	members map[string]gjson.Result // by key in lower case
	Keys    []string                // as they are written, in order
	end     int                     // of its last value
	spaced  bool                    // as Python writes it, with a space after each colon and comma
}

func parse(file input.File, line input.Line) (*Object, error) {
	o := &Object{Line: line, members: map[string]gjson.Result{}}
	// encoding/json checks the syntax, since it bounds the depth and explains itself.
	parsed := gjson.Parse(line.Text)
	if !parsed.IsObject() || !json.Valid([]byte(line.Text)) {
		cause := cmp.Or(json.Unmarshal([]byte(line.Text), new(json.RawMessage)), errors.New("it has no keys"))
		return nil, file.BadRow(line.Number, "this is not one JSON object (%w); give one on each line or an array of them, or use --format text for raw text", cause)
	}
	for key, value := range parsed.ForEach {
		o.members[strings.ToLower(key.Str)], o.Keys = value, append(o.Keys, key.Str)
		o.end, o.spaced = value.Index+len(value.Raw), line.Text[value.Index-1] == ' '
	}
	return o, nil
}

// Get returns the value under a key, in any case.
func (o *Object) Get(key string) gjson.Result { return o.members[strings.ToLower(key)] }

// KeyWhere returns the first of the keys whose value passes a test, or nothing.
func (o *Object) KeyWhere(keys []string, test func(gjson.Result) bool) string {
	for _, key := range keys {
		if test(o.Get(key)) {
			return key
		}
	}
	return ""
}

var errNotAList = errors.New("is not a list of strings or numbers")

// List returns the first items of a list as trimmed text, and how many there are in all. null is empty.
func List(value gjson.Result, most int) (items []string, count int, err error) {
	switch {
	case !value.Exists():
		return nil, 0, format.ErrMissing
	case value.Type == gjson.Null:
		return nil, 0, nil
	case !value.IsArray():
		return nil, 0, errNotAList
	}
	for _, item := range value.ForEach {
		if item.Type == gjson.JSON {
			return nil, 0, errNotAList
		}
		count++
		if item.Type == gjson.Number {
			item.Str = item.Raw
		}
		if text := cmp.Or(item.Str, item.String()); count <= most {
			items = append(items, cmp.Or(strings.Trim(text, input.Blanks), text))
		}
	}
	return items, count, nil
}

func (o *Object) punctuation(mark string) string {
	if o.spaced {
		return mark + " "
	}
	return mark
}

// Array joins values that are JSON already, spaced as the object is.
func (o *Object) Array(items ...string) string {
	return "[" + strings.Join(items, o.punctuation(",")) + "]"
}

// Nested joins keys and values in turn, spaced as the object is. The values are JSON already.
func (o *Object) Nested(keysAndValues ...string) string {
	var members []string
	for pair := range slices.Chunk(keysAndValues, 2) {
		members = append(members, format.JSON(pair[0])+o.punctuation(":")+pair[1])
	}
	return "{" + strings.Join(members, o.punctuation(",")) + "}"
}

// Set returns the edit that puts a value under a key.
func (o *Object) Set(key, value string) input.Cell {
	if old := o.Get(key); old.Exists() {
		return input.Cell{Text: value, Start: old.Index, End: old.Index + len(old.Raw)}
	}
	return input.Cell{Text: o.punctuation(",") + format.JSON(key) + o.punctuation(":") + value, Start: o.end, End: o.end}
}

// Edited returns the object and the text around it, with changes.
func (o *Object) Edited(edits ...input.Cell) string {
	return o.Mark + input.Edited(o.Text, edits) + o.End
}
