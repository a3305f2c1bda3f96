package parquet

import (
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
	size := len(row)
	for _, value := range row {
		if value.Kind() == parquet.ByteArray {
			size += len(value.ByteArray())
		}
		switch {
		case size > input.MaxRecordBytes:
			return "", r.File.ErrorAt(number, "the row is longer than 16 MB; give shorter texts")
		case value.Kind() == parquet.ByteArray && !utf8.Valid(value.ByteArray()):
			return "", r.File.BadRow(number, "the text is not UTF-8; correct or remove the row")
		}
	}
	text := make([]byte, 0, 4*size)
	text = appendEach(text, "{}", r.columns, func(text []byte, c column) []byte {
		text = appendKey(text, c.name)
		if len(c.leaves) == 1 {
			return c.leaves[0].appendValues(text, row)
		}
		return appendEach(text, "{}", c.leaves, func(text []byte, l leaf) []byte { return l.appendValues(appendKey(text, l.member), row) })
	})
	return string(text), nil
}

func appendKey(text []byte, key string) []byte { return append(gjson.AppendJSONString(text, key), ':') }

// appendEach puts items between two brackets, with commas between them.
func appendEach[Item any](text []byte, brackets string, items []Item, appendItem func([]byte, Item) []byte) []byte {
	text = append(text, brackets[0])
	for i, item := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendItem(text, item)
	}
	return append(text, brackets[1])
}

// appendValues finds the leaf's values, which stand together in a row.
func (l leaf) appendValues(text []byte, row parquet.Row) []byte {
	values := row[max(0, slices.IndexFunc(row, l.has)):]
	if end := slices.IndexFunc(values, func(value parquet.Value) bool { return !l.has(value) }); end >= 0 {
		values = values[:end]
	}
	switch {
	case len(values) == 1 && !l.isList():
		return l.appendValue(text, values[0])
	case len(values) == 1 && values[0].IsNull(): // which is how an empty list is kept
		values = nil
	}
	return appendEach(text, "[]", values, l.appendValue)
}

func (l leaf) has(value parquet.Value) bool { return value.Column() == l.Index() }

func (l leaf) appendValue(text []byte, value parquet.Value) []byte {
	kind, spelt := value.Kind(), value.String()
	isInteger, isFraction := kind == parquet.Int32 || kind == parquet.Int64, kind == parquet.Float || kind == parquet.Double
	switch {
	case value.IsNull() || isFraction && strings.ContainsAny(spelt, "NI"): // NaN and Inf are no JSON
		return append(text, "null"...)
	case isInteger && value.Int64() >= 0 && value.Int64() < int64(len(l.names)):
		return gjson.AppendJSONString(text, l.names[value.Int64()])
	case isInteger || isFraction:
		return append(text, spelt...)
	}
	return gjson.AppendJSONString(text, spelt)
}
