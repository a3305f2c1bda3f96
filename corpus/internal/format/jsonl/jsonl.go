// Package jsonl reads and writes JSON Lines: a list of words, or a text with any spans, on each.
package jsonl

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/objects"
	"github.com/polyview/polyview/corpus/internal/spans"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "jsonl", Recognize: recognize, Read: read, Write: write, Tasks: tagging.Tasks}

const (
	labelsKey = "labels"
	startsKey = "sentence_starts" // for a line of several sentences
)

var (
	spanKeys  = []string{"label", "entities", "spans", "ents", labelsKey}
	jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)
)

func recognize(source format.Source) (format.Evidence, error) {
	lines := source.Body
	if len(lines) == 0 {
		return format.None, nil
	}
	first := strings.TrimSpace(lines[0].Text)
	// One bad line, such as a Markdown fence, must not turn the others into raw text.
	objects := tagging.Share(lines, func(line input.Line) bool {
		return strings.HasPrefix(line.Text, `{"`) || strings.HasPrefix(line.Text, "{'")
	})
	isJSON := objects >= 0.5 || jsonStart.MatchString(first) || first[0] == '[' && strings.Contains(first, `"`) && json.Valid([]byte(first))
	if first == "{" || first == "[" { // or the first word of a word list
		isJSON = len(lines) > 1 && (strings.Contains(lines[1].Text, `":`) || jsonStart.MatchString(lines[1].Text))
	}
	return max(format.Parsed.If(isJSON), format.Marked.If(source.File.HasExtension(".jsonl", ".ndjson", ".json"))), nil
}

// reader is the layout of one file.
type reader struct {
	file     input.File
	splitter split.Splitter
	words    string // the key of the words; for a text, that under which they are or will be listed
	text     string // the key of the text, or nothing if the words are only listed
	spanKeys []string
	shapes   map[string]spans.Shape // of the first span under each key
}

// read takes the layout from the first line.
func read(source format.Source) (format.Layout, error) {
	first, err := objects.First(source)
	if err != nil {
		return format.Layout{}, err
	}
	lists, texts, fields := format.Keys(source.File)
	r := &reader{file: source.File, splitter: split.New(source.File.Splitting), spanKeys: spanKeys, shapes: map[string]spans.Shape{}}
	r.words, r.text = first.KeyWhere(lists, gjson.Result.IsArray), first.KeyWhere(texts, isText)
	if r.words == "" && r.text == "" {
		return format.Layout{}, r.file.ErrorAt(first.Number, "the line has neither a list of words in %q nor raw text in %q; name the keys with --columns WORDS,TAGS", lists[0], texts[0])
	}
	layout := format.Layout{Words: format.Column{Name: r.words}, RawText: r.words == "", Declared: true, Fields: fields}
	if r.words != "" && (r.text == "" || !hasSpans(first) && !first.Get(r.words).Get("0").IsObject()) {
		r.text, layout.Blocks = "", objects.Blocks(source, r.keepingOthers(r.listed))
	} else {
		layout.Words.Name, layout.Blocks, layout.Fields = r.text, objects.Blocks(source, r.keepingOthers(r.running)), r.textFields(first, fields)
	}
	if at := slices.IndexFunc(layout.Fields, isSharedKey); at >= 0 && first.KeyWhere(format.LabelKeys[format.Head], gjson.Result.Exists) != "" {
		layout.Fields = append(slices.Delete(layout.Fields, at, at+1), format.Key(labelsKey, format.Relation))
	}
	for _, role := range []format.Role{format.Entity, format.Universal, format.Head, format.Relation} {
		layout.Spares = append(layout.Spares, format.Key(format.LabelKeys[role][0], role))
	}
	return layout, nil
}

// isSharedKey finds the key that holds relations beside heads, and otherwise tags.
func isSharedKey(field format.Field) bool {
	return field.Name == labelsKey && field.Role == format.AnyTag
}

func isText(value gjson.Result) bool { return value.Type == gjson.String || value.Raw == "null" }

// hasSpans is false where the entities are tags too, since a tool that lists both counts its spans in words.
func hasSpans(o *objects.Object) bool {
	mayBeSpans := func(value gjson.Result) bool {
		item := value.Get("0")
		return value.IsArray() && (!item.Exists() || item.Type == gjson.JSON)
	}
	isTags := func(value gjson.Result) bool { return value.IsArray() && !mayBeSpans(value) }
	return o.KeyWhere(spanKeys, mayBeSpans) != "" && o.KeyWhere(slices.Concat(format.LabelKeys[format.Entity], format.LabelKeys[format.AnyTag]), isTags) == ""
}

// textFields leaves out "tags" and "labels" as lists of tags, since beside a text they are its topics.
func (r *reader) textFields(first *objects.Object, listed []format.Field) []format.Field {
	if r.words == "" {
		r.words = format.WordKeys[0]
		if first.Get(r.words).Exists() { // as something else, such as a count
			r.words = format.WordKeys[1]
		}
	}
	if listed[0].Role == format.Named && first.Get(listed[0].Name).IsArray() {
		r.spanKeys, listed = []string{listed[0].Name}, listed[1:]
	}
	var fields []format.Field
	for _, key := range r.spanKeys {
		fields = append(fields, format.Key(key, format.Spans))
	}
	listed = slices.DeleteFunc(listed, func(field format.Field) bool { return field.Role == format.AnyTag || field.Role == format.Confidence })
	return append(append(fields, listed...), format.Key("score", format.Confidence))
}
