package parquet

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/input"
)

// column is a value, a list, or a list of structures. It keeps the last as a list for each member, and so does its JSON.
type column struct {
	name   string
	leaves []leaf
}

// leaf has the values of a column, or of one member of its structures.
type leaf struct {
	*parquet.Column
	member string
	names  []string // of a member's numbers
}

func (l leaf) isList() bool { return l.MaxRepetitionLevel() > 0 }

func leavesOf(node *parquet.Column, member string, feature gjson.Result) (leaves []leaf) {
	if node.Leaf() && member == "" {
		return []leaf{{Column: node}}
	} else if node.Leaf() {
		return []leaf{{node, member, namesIn(feature)}}
	}
	children := node.Columns()
	for _, child := range children {
		if len(children) == 1 || member != "" { // as a list is, or deeper than spans go
			leaves = append(leaves, leavesOf(child, member, feature)...)
		} else {
			leaves = append(leaves, leavesOf(child, child.Name(), itemOf(feature).Map()[child.Name()])...)
		}
	}
	return leaves
}

// itemOf returns the feature of a list's items, in the spelling of any version of the datasets library.
func itemOf(feature gjson.Result) gjson.Result {
	for _, key := range []string{"feature", "0"} {
		if item := feature.Get(key); item.Exists() {
			return item
		}
	}
	return feature
}

// namesIn returns what a feature's numbers stand for.
func namesIn(feature gjson.Result) (names []string) {
	for _, name := range itemOf(feature).Get("names").Array() {
		names = append(names, name.String())
	}
	return names
}

// object spells a row as JSON.
func (r *reader) object(row parquet.Row, number int) (string, error) {
	values, size := map[int][]parquet.Value{}, 0 // by leaf
	for _, value := range row {
		values[value.Column()] = append(values[value.Column()], value)
		size++
		if value.Kind() == parquet.ByteArray {
			size += len(value.ByteArray())
			if size <= input.MaxRecordBytes && !utf8.Valid(value.ByteArray()) {
				return "", r.File.BadRow(number, "the text is not UTF-8; correct or remove the row")
			}
		}
		if size > input.MaxRecordBytes {
			return "", r.File.ErrorAt(number, "the row is longer than 16 MB; give shorter texts")
		}
	}
	object := map[string]any{}
	for _, c := range r.columns {
		members := map[string]any{}
		for _, l := range c.leaves {
			members[l.member] = l.value(values[l.Index()])
		}
		if own, isPlain := members[""]; isPlain {
			object[c.name] = own
		} else {
			object[c.name] = members
		}
	}
	text, err := json.Marshal(object)
	return string(text), err
}

func (l leaf) value(values []parquet.Value) any {
	items := []any{}
	for _, value := range values {
		items = append(items, l.item(value))
	}
	switch {
	case !l.isList() && len(items) == 1:
		return items[0]
	case slices.Equal(items, []any{nil}): // which is how an empty list is kept
		return items[:0]
	}
	return items
}

func (l leaf) item(value parquet.Value) any {
	if value.IsNull() {
		return nil
	}
	switch value.Kind() {
	case parquet.Int32, parquet.Int64:
		if number := value.Int64(); number >= 0 && number < int64(len(l.names)) {
			return l.names[number]
		}
		return json.Number(value.String())
	case parquet.Float, parquet.Double:
		if text := value.String(); !strings.ContainsAny(text, "NI") { // NaN and Inf are no JSON
			return json.Number(text)
		}
		return nil
	default:
		return value.String()
	}
}
