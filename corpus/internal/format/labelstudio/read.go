// Package labelstudio reads and writes Label Studio's tasks, with entities as spans of their text.
package labelstudio

import (
	"cmp"
	"errors"
	"maps"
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

var Format = format.Format{
	Name: "label-studio", Recognize: recognize, Read: read, Tasks: []tagging.Task{tagging.NER},
	Write: write, Opening: func(format.Record) string { return "[" }, Closing: "\n]\n",
}

// What a person labelled comes before what was pre-filled.
const annotations, predictions = "annotations", "predictions"

func recognize(source format.Source) (format.Evidence, error) {
	if len(source.Head) == 0 || strings.IndexAny(strings.TrimSpace(source.Head[0].Text), "[{") != 0 {
		return format.None, nil
	}
	first, _ := objects.First(source) // another format reports a mistake
	isTask := first != nil && first.Get("data").IsObject() && first.KeyWhere(slices.Concat(format.WordKeys, format.TextKeys), gjson.Result.Exists) == ""
	return format.Declared.If(isTask), nil
}

type reader struct {
	file     input.File
	splitter split.Splitter
	text     string // its key in a task's data
}

func read(source format.Source) (format.Layout, error) {
	first, err := objects.First(source)
	if err != nil {
		return format.Layout{}, err
	}
	r := reader{file: source.File, splitter: split.New(source.File.Splitting)}
	_, keys, _ := format.Keys(r.file)
	data := first.Get("data").Map()
	if len(data) == 1 && r.file.Columns == "" {
		keys = slices.Collect(maps.Keys(data))
	}
	at := slices.IndexFunc(keys, func(key string) bool { return data[key].Type == gjson.String })
	if at < 0 {
		return format.Layout{}, r.file.ErrorAt(first.Number, `the task's "data" has no text in %q; name its key with --columns KEY`, keys[0])
	}
	r.text = keys[at]
	return format.Layout{
		Blocks: objects.Blocks(source, r.task), Words: format.Column{Name: r.text}, RawText: !data["tokens"].IsArray(), Declared: true,
		Fields: []format.Field{format.Key(annotations, format.Reviewed), format.Key(predictions, format.Spans), format.Key("score", format.Confidence)},
		Spares: []format.Field{format.Key(predictions, format.Entity)},
	}, nil
}

type task struct {
	*objects.Object
	file    input.File
	text    string
	records []format.Record
}

func (r reader) task(o *objects.Object) (format.Block, error) {
	data := o.Get("data").Map()
	t := &task{Object: o, file: r.file, text: data[r.text].Str}
	if data[r.text].Type != gjson.String {
		return format.Block{}, r.file.BadRow(o.Number, `task %s has no text in %q, as the first has; remove it`, t.id(), r.text)
	}
	if len(o.Get(annotations).Array()) > 0 && !t.result(annotations).Exists() { // the annotator skipped it
		return format.Block{}, nil
	}
	// A mistake in the spans is for those to hear of who read them, unless there are no words to read them for.
	found, err := t.spansIn(t.preferred())
	if err != nil && strings.TrimSpace(t.text) == "" {
		return format.Block{}, r.file.BadRow(o.Number, "task %s has regions but no text; remove it", t.id())
	}
	records, err := spans.Text{Text: t.text, Line: o.Number, Tokens: data["tokens"]}.Sentences(r.file, r.splitter, found)
	t.records = records
	return format.Block{Records: records, Values: t.values, Fill: t.fill}, err
}

func (t *task) id() string { return cmp.Or(t.Get("id").Raw, "without an id") }

func (t *task) preferred() string {
	if t.result(annotations).Exists() {
		return annotations
	}
	return predictions
}

// result returns the items of the annotation that is marked as right, or else of the last one that was submitted.
func (t *task) result(key string) (result gjson.Result) {
	for _, annotation := range t.Get(key).Array() {
		if annotation.Get("ground_truth").Bool() {
			return annotation.Get("result")
		}
		if annotation.IsObject() && !annotation.Get("was_cancelled").Bool() {
			result = annotation.Get("result")
		}
	}
	return result
}

func (t *task) spansIn(key string) ([]spans.Span, error) {
	var found []spans.Span
	for _, item := range t.result(key).Array() {
		// Choices and notes are no entities, even where they are about one.
		if kind := item.Get("type").Str; !item.Get("value.labels").Exists() && !strings.HasSuffix(kind, "labels") && kind != "taxonomy" {
			continue
		}
		span, _, err := spans.Item(item.Get("value"))
		if err != nil {
			return nil, errors.New(`has a region without "start", "end" and one of "labels"`)
		}
		span.Score = cmp.Or(item.Get("score").Raw, span.Score)
		found = append(found, span)
	}
	found, _, err := spans.Place(t.text, found, false)
	return found, err
}

func (t *task) values(field format.Field) ([]string, error) {
	key := field.Name
	if field.Role == format.Confidence {
		key = t.preferred()
	}
	if !t.result(key).Exists() {
		return nil, t.file.BadRow(t.Number, "task %s: %q %w; submit or skip every task, or export only the annotated ones", t.id(), key, format.ErrMissing)
	}
	var tags, scores []string
	found, err := t.spansIn(key)
	if err == nil {
		tags, scores, err = spans.Values(t.records, found)
	}
	if err != nil {
		return nil, t.file.BadRow(t.Number, "task %s %w; correct it, and export again", t.id(), err)
	}
	if field.Role == format.Confidence {
		return scores, nil
	}
	return tags, nil
}
