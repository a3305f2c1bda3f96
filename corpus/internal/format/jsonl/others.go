package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/objects"
	"github.com/polyview/polyview/corpus/internal/spans"
)

// ownKeys are those that are written, or that would be read back as a sentence's words or labels.
var ownKeys = slices.Concat(
	slices.Concat(format.LabelKeys[:]...), format.WordKeys, format.TextKeys, format.SpanKeys, []string{startsKey, "line", "offsets", "file"},
)

// movedPrefix starts the name under which an input's field is kept if its own is taken.
const movedPrefix = "input_"

// others returns the members but the words and the text, as they are written, each with a comma after it.
func (r *reader) others(o *objects.Object) string {
	var members strings.Builder
	for key, value := range gjson.Parse(o.Text).ForEach {
		name := key.Str
		if name == format.GuessKey || strings.EqualFold(name, r.words) || r.text != "" && strings.EqualFold(name, r.text) {
			continue
		}
		if slices.Contains(ownKeys, strings.ToLower(name)) {
			name = movedPrefix + name
			for o.Get(name).Exists() {
				name = movedPrefix + name
			}
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(value.Raw)) // it has been checked, and in an array it may span lines
		members.WriteString(format.JSON(name) + ":" + compact.String() + ",")
	}
	return members.String()
}

var (
	// labelKeys say by their names that they hold labels.
	labelKeys = slices.Concat(slices.Concat(format.LabelKeys[:format.Confidence]...), format.SpanKeys, []string{"annotation", "annotations", "prediction", "predictions"})
	// placeKeys hold lists that are no labels.
	placeKeys = slices.Concat(format.WordKeys, []string{startsKey, "offsets", "token_offsets", "sents", "comments"})
)

// unread returns a line's keys that look like labels by their names or by what they hold.
func (r *reader) unread(o *objects.Object, records []format.Record) (fields []format.Field) {
	words := r.newLine(o, records).words
	for _, key := range o.Keys {
		name, value := strings.ToLower(key), o.Get(key)
		repeatsTags := name == "entities" && r.words == "words" && o.Get(labelsKey).Exists() // as write has them
		if slices.Contains(placeKeys, name) || strings.EqualFold(key, r.words) || repeatsTags || isEmpty(value) {
			continue
		}
		field := format.Key(key, format.NoRole)
		isList := value.IsArray() && value.Get("0").Type != gjson.JSON
		switch text := o.KeyWhere(format.TextKeys, isText); {
		case isList && words > 1 && r.text == "" && int(value.Get("#").Int()) == words:
			field.Remedy = "--columns " + r.words + "," + key
		case isList || value.Type != gjson.JSON || !holdsList(value):
			if !slices.Contains(labelKeys, name) {
				continue
			}
		case text != "" && spans.IsSpan(value.Get("0")):
			field.Remedy = "--columns " + text + "," + key
		}
		fields = append(fields, field)
	}
	return fields
}

func isEmpty(value gjson.Result) bool {
	return value.Type == gjson.Null || value.Raw == `""` || value.Type == gjson.JSON && strings.TrimSpace(value.Raw[1:len(value.Raw)-1]) == ""
}

// holdsList is true for a list, and for an object that has one.
func holdsList(value gjson.Result) bool {
	for _, member := range value.ForEach {
		if value.IsArray() || member.IsArray() && !isEmpty(member) {
			return true
		}
	}
	return false
}
