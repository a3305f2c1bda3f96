package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
)

// object is a line of JSON. Its values stay as they are written, so that they can be replaced in place.
type object struct {
	input.Line
	reader  *reader
	members map[string]gjson.Result // by key in lower case
	end     int                     // of its last value
	spaced  bool                    // as Python writes it, with a space after each colon and comma

	records []format.Record
	words   int
}

func (r *reader) parse(line input.Line) (*object, error) {
	o := &object{Line: line, reader: r, members: map[string]gjson.Result{}}
	if line.IsBlank() {
		return o, nil
	}
	// encoding/json checks the syntax, since it bounds the depth and explains itself.
	parsed := gjson.Parse(line.Text)
	if !parsed.IsObject() || !json.Valid([]byte(line.Text)) {
		cause := cmp.Or(json.Unmarshal([]byte(line.Text), new(json.RawMessage)), errors.New("it has no keys"))
		return nil, r.File.ErrorAt(line.Number, "this is not one JSON object on one line (%w); correct it, convert a JSON array with jq -c '.[]', or use --format text for raw text", cause)
	}
	for key, value := range parsed.ForEach {
		o.members[strings.ToLower(key.Str)] = value
		o.end, o.spaced = value.Index+len(value.Raw), line.Text[value.Index-1] == ' '
	}
	return o, nil
}

func (o *object) get(key string) gjson.Result { return o.members[strings.ToLower(key)] }

// keyWhere returns the first of the keys whose value passes a test, or nothing.
func (o *object) keyWhere(keys []string, test func(gjson.Result) bool) string {
	for _, key := range keys {
		if test(o.get(key)) {
			return key
		}
	}
	return ""
}

var errNotAList = errors.New("is not a list of strings or numbers")

// list returns the first items of a list as trimmed text, and how many there are in all. null is empty.
func (o *object) list(key string, most int) (items []string, count int, err error) {
	switch value := o.get(key); {
	case !value.Exists():
		return nil, 0, format.ErrMissing
	case value.Type == gjson.Null:
		return nil, 0, nil
	case !value.IsArray():
		return nil, 0, errNotAList
	}
	for _, item := range o.get(key).ForEach {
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

func (o *object) Values(field format.Field) ([]string, error) {
	items, count, err := o.list(field.Name, o.words)
	switch {
	case err != nil:
		return nil, o.reader.File.ErrorAt(o.Number, "%q %w; give a list with an item for each word", field.Name, err)
	case count == 0:
		return make([]string, o.words), nil
	case count != o.words:
		return nil, o.reader.File.ErrorAt(o.Number, "%q has %d items for %d words; give one for each word", field.Name, count, o.words)
	}
	return items, nil
}
