// Package jsonl reads and writes JSON Lines: a list of words, or a text with any spans, on each.
package jsonl

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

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

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)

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
	shapes   map[string]spans.Shape // of the sample's spans under each key that has any
	habits   spans.Habits

	carriesOthers bool
}

func read(source format.Source) (format.Layout, error) {
	return (&reader{carriesOthers: true}).layout(objects.In(source), source.Purpose)
}

// Layout is for a format that has the same objects in another container.
func Layout(file objects.File, purpose format.Purpose) (format.Layout, error) {
	return new(reader).layout(file, purpose)
}

// layout takes the key of the words from the first line, and those of the spans from the sample.
func (r *reader) layout(file objects.File, purpose format.Purpose) (format.Layout, error) {
	sample, err := file.Sample()
	if err != nil {
		return format.Layout{}, err
	}
	first := sample[0]
	lists, texts, fields := format.Keys(file.File)
	r.file, r.splitter, r.habits.AreGuesses = file.File, split.New(file.Splitting), purpose.WantsGuesses
	r.words, r.text = first.KeyWhere(lists, gjson.Result.IsArray), first.KeyWhere(texts, isText)
	if r.words == "" && r.text == "" {
		return format.Layout{}, r.noWordsError(first, lists[0], texts[0])
	}
	layout := format.Layout{Words: format.Column{Name: r.words}, RawText: r.words == "", Declared: true, Fields: fields}
	if r.text != "" {
		if err := r.learnSpans(sample, fields[0]); err != nil {
			return format.Layout{}, err
		}
	}
	if r.words != "" && (r.text == "" || !r.hasSpans(first) && !first.Get(r.words).Get("0").IsObject()) {
		r.text, layout.Blocks = "", file.Blocks(r.reading(r.listed))
	} else {
		layout.Words.Name, layout.Blocks, layout.Fields = r.text, file.Blocks(r.reading(r.running)), r.textFields(first, fields)
	}
	if at := slices.IndexFunc(layout.Fields, isSharedKey); at >= 0 && first.KeyWhere(format.LabelKeys[format.Head], gjson.Result.Exists) != "" {
		layout.Fields = append(slices.Delete(layout.Fields, at, at+1), format.Key(labelsKey, format.Relation))
	}
	for _, role := range []format.Role{format.Entity, format.Universal, format.Head, format.Relation} {
		layout.Spares = append(layout.Spares, format.Key(format.LabelKeys[role][0], role))
	}
	return layout, nil
}

// reading adds to a way of reading a line's sentences what is the same for all ways.
func (r *reader) reading(read func(*objects.Object) (format.Block, error)) func(o, previous *objects.Object) (format.Block, error) {
	return func(o, previous *objects.Object) (format.Block, error) {
		if isSetAside(o, previous) {
			return format.Block{}, nil
		}
		block, err := read(o)
		others := sync.OnceValue(func() string { return r.others(o) })
		for i := range block.Records {
			record := &block.Records[i]
			if r.carriesOthers {
				record.Others = others
			}
			if len(block.Records) == 1 {
				record.Guess = o.Get(format.GuessKey).Str
			}
			record.MayBeUnseen = isDoccano(o) && record.Guess == ""
		}
		block.Unread = func() []format.Field { return r.unread(o, block.Records) }
		return block, err
	}
}

func (r *reader) noWordsError(first *objects.Object, list, text string) error {
	if isGLiNER(first) {
		return r.file.ErrorAt(first.Number, `this is GLiNER's layout, whose spans count words and are not read; give each sentence as {"tokens": […], "ner_tags": […]}, with a tag such as B-PER or O for each word`)
	}
	return r.file.ErrorAt(first.Number, "there is neither a list of words in %q nor raw text in %q; name the keys with --columns WORDS,TAGS", list, text)
}

// isSharedKey finds the key that holds relations beside heads, and otherwise tags.
func isSharedKey(field format.Field) bool {
	return field.Name == labelsKey && field.Role == format.AnyTag
}

func isText(value gjson.Result) bool { return value.Type == gjson.String || value.Raw == "null" }

// learnSpans finds the keys that may hold spans, and how the sample writes them.
func (r *reader) learnSpans(sample []*objects.Object, named format.Field) error {
	isThere := func(o *objects.Object) bool {
		return o.Get(named.Name).Type == gjson.JSON || o.Get(named.Name).Str != ""
	}
	switch controls := controlsOf(sample); {
	case named.Role == format.Named && slices.ContainsFunc(sample, isThere):
		r.spanKeys = []string{named.Name}
	case len(controls) > 1:
		return r.file.ErrorAt(sample[0].Number, "both %q and %q hold spans; choose with --columns %[3]s,%[1]s or --columns %[3]s,%[2]s", controls[0], controls[1], r.text)
	case len(controls) == 1:
		r.spanKeys = controls
	default:
		r.spanKeys = format.SpanKeys
	}
	r.shapes = map[string]spans.Shape{}
	for _, o := range sample {
		text := r.textOf(o)
		for _, key := range r.spanKeys {
			list, _ := parseSpans(o, key) // a mistake is reported with its line
			if _, isKnown := r.shapes[key]; !isKnown && list.IsIn(text.Text) {
				r.shapes[key] = list.Shape
			}
			r.habits.Add(text, list)
		}
	}
	return nil
}

// hasSpans is false where the entities are tags too, since a tool that lists both counts its spans in words.
func (r *reader) hasSpans(first *objects.Object) bool {
	mayBeSpans := func(value gjson.Result) bool {
		item := value.Get("0")
		return value.IsArray() && (!item.Exists() || item.Type == gjson.JSON)
	}
	isTags := func(value gjson.Result) bool { return value.IsArray() && !mayBeSpans(value) }
	hasTags := first.KeyWhere(slices.Concat(format.LabelKeys[format.Entity], format.LabelKeys[format.AnyTag]), isTags) != ""
	return !hasTags && (len(r.shapes) > 0 || first.KeyWhere(r.spanKeys, mayBeSpans) != "")
}

// textFields leaves out "tags" and "labels" as lists of tags, since beside a text they are its topics.
func (r *reader) textFields(first *objects.Object, listed []format.Field) []format.Field {
	if r.words == "" {
		r.words = format.WordKeys[0]
		if first.Get(r.words).Exists() { // as something else, such as a count
			r.words = format.WordKeys[1]
		}
	}
	var fields []format.Field
	for _, key := range r.spanKeys {
		fields = append(fields, format.Key(key, format.Spans))
	}
	listed = slices.DeleteFunc(listed, func(field format.Field) bool {
		return field.Role == format.AnyTag || field.Role == format.Confidence || slices.Contains(r.spanKeys, field.Name)
	})
	return append(append(fields, listed...), format.Key("score", format.Confidence))
}
