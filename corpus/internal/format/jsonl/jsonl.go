// Package jsonl reads and writes JSON Lines, with a list of words or raw text on each.
package jsonl

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "jsonl", Recognize: recognize, Read: read, Write: write}

// The keys, the preferred first.
var (
	wordKeys  = []string{"tokens", "words"}
	textKeys  = []string{"text", "sentence"}
	labelKeys = [...][]string{
		format.Entity:    {"ner_tags", "ner"},
		format.Universal: {"upos", "pos_tags", "pos"},
		format.AnyTag:    {"tags", labelsKey},
		format.Head:      {"head", "heads"},
		format.Relation:  {"deprel", "deprels"},
	}
)

const (
	labelsKey = "labels"
	startsKey = "sentence_starts" // for a line of several sentences
)

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)

func recognize(source format.Source) (format.Evidence, error) {
	lines := source.Body
	if len(lines) == 0 {
		return format.None, nil
	}
	first := strings.TrimSpace(lines[0].Text)
	if first == "{" || first == "[" { // or the first word of a word list
		return format.Sure.If(len(lines) > 1 && (strings.Contains(lines[1].Text, `":`) || jsonStart.MatchString(lines[1].Text))), nil
	}
	// One bad line, such as a Markdown fence, must not turn the others into raw text.
	objects := tagging.Share(lines, func(line input.Line) bool { return strings.HasPrefix(line.Text, `{"`) })
	return format.Sure.If(objects >= 0.5 || jsonStart.MatchString(first) || first[0] == '[' && strings.Contains(first, `"`) && json.Valid([]byte(first))), nil
}

// reader is the layout of one file.
type reader struct {
	*input.Document
	words     string // the key of the words or the raw text
	holdsText bool
	splitter  split.Splitter

	hasOtherTokens bool // "tokens" is not the words, but perhaps their count
}

// read takes the layout from the first line.
func read(source format.Source) (format.Layout, error) {
	r := &reader{Document: source.Document, splitter: split.New(source.File.Splitting)}
	first, err := r.firstObject()
	if err != nil {
		return format.Layout{}, err
	}
	lists, texts := wordKeys, textKeys
	// Numbers are meant for another file, as when gold columns are scored against JSON Lines.
	names := slices.DeleteFunc(input.CommaList(r.File.Columns), tagging.IsNumber)
	if len(names) > 0 {
		lists, texts = names[:1], names[:1]
	}
	r.words = first.keyWhere(lists, gjson.Result.IsArray)
	if r.words == "" {
		r.words, r.holdsText = first.keyWhere(texts, isText), true
		r.hasOtherTokens = first.get(wordKeys[0]).Exists()
	}
	if r.words == "" {
		return format.Layout{}, r.File.ErrorAt(first.Number, "the line has neither a list of words in %q nor raw text in %q; name the keys with --columns WORDS,TAGS", lists[0], texts[0])
	}
	layout := format.Layout{Blocks: r.blocks, Words: format.Column{Name: r.words}, RawText: r.holdsText, Declared: true}
	layout.Fields, layout.Spares = r.fields(first)
	if len(names) > 1 {
		layout.Fields = append(layout.Fields, format.Field{Column: format.Column{Name: names[1]}, Role: format.Named})
	}
	if r.holdsText {
		layout.Untagged = r.File.ErrorAt(first.Number, `%q is raw text, without a tag for each word; give the lists "tokens" and "tags" on each line`, r.words)
	}
	return layout, nil
}

func isText(value gjson.Result) bool { return value.Type == gjson.String || value.Raw == "null" }

func (r *reader) fields(first *object) (fields, spares []format.Field) {
	var relations []format.Field
	for role, keys := range labelKeys {
		for i, key := range keys {
			field := format.Field{Column: format.Column{Name: key}, Role: format.Role(role)}
			switch {
			case field.Role == format.AnyTag && r.holdsText: // they are the text's topics
			case key == labelsKey && first.keyWhere(labelKeys[format.Head], gjson.Result.Exists) != "":
				relations = append(relations, format.Field{Column: field.Column, Role: format.Relation})
			case i == 0:
				fields, spares = append(fields, field), append(spares, field)
			default:
				fields = append(fields, field)
			}
		}
	}
	return append(fields, relations...), spares
}
