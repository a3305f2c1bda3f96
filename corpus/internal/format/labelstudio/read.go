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

// The keys of a task's results: submitted by a person, begun by one, and pre-filled.
const annotations, drafts, predictions = "annotations", "drafts", "predictions"

func recognize(source format.Source) (format.Evidence, error) {
	if len(source.Head) == 0 || strings.IndexAny(strings.TrimSpace(source.Head[0].Text), "[{") != 0 {
		return format.None, nil
	}
	first, _ := objects.In(source).First() // another format reports a mistake
	isTask := first != nil && first.Get("data").IsObject() && first.KeyWhere(slices.Concat(format.WordKeys, format.TextKeys), gjson.Result.Exists) == ""
	return format.Declared.If(isTask), nil
}

type reader struct {
	file     input.File
	splitter split.Splitter
	text     string   // its key in a task's data
	keys     []string // of the results to read, the preferred first
	habits   spans.Habits
}

func read(source format.Source) (format.Layout, error) {
	file := objects.In(source)
	sample, err := file.Sample()
	if err != nil {
		return format.Layout{}, err
	}
	r := &reader{file: source.File, splitter: split.New(source.File.Splitting), keys: []string{annotations, drafts, predictions}}
	_, keys, _ := format.Keys(r.file)
	data := sample[0].Get("data").Map()
	if len(data) == 1 && r.file.Columns == "" {
		keys = slices.Collect(maps.Keys(data))
	}
	at := slices.IndexFunc(keys, func(key string) bool { return data[key].Type == gjson.String })
	if at < 0 {
		return format.Layout{}, r.file.ErrorAt(sample[0].Number, `the task's "data" has no text in %q; name its key with --columns KEY`, keys[0])
	}
	r.text = keys[at]
	has := func(key string) bool {
		return slices.ContainsFunc(sample, func(o *objects.Object) bool { return resultIn(o, key).Exists() })
	}
	if source.WantsGuesses && has(predictions) {
		r.keys, r.habits.AreGuesses = []string{predictions}, true
	}
	for _, o := range sample {
		t := r.newTask(o)
		list, _ := t.spans() // a mistake is reported with its line
		r.habits.Add(t.text, list)
	}
	return format.Layout{
		Blocks: file.Blocks(r.block), Words: format.Column{Name: r.text}, RawText: !data["tokens"].IsArray(), Declared: true,
		Fields: []format.Field{format.Key(r.keys[max(0, slices.IndexFunc(r.keys, has))], format.Reviewed), format.Key("score", format.Confidence)},
		Spares: []format.Field{format.Key(predictions, format.Entity)},
	}, nil
}

type task struct {
	*objects.Object
	file    input.File
	text    spans.Text
	key     string // of its result, or nothing
	result  gjson.Result
	placed  spans.Placed
	records []format.Record
}

func (r *reader) newTask(o *objects.Object) *task {
	data := o.Get("data").Map()
	t := &task{Object: o, file: r.file, text: spans.Text{Text: data[r.text].Str, Line: o.Number, Tokens: data["tokens"]}}
	for _, key := range r.keys {
		if result := resultIn(o, key); result.Exists() {
			t.key, t.result = key, result
			break
		}
	}
	return t
}

func (r *reader) block(o, _ *objects.Object) (format.Block, error) {
	t, data := r.newTask(o), o.Get("data").Map()
	if data[r.text].Type != gjson.String {
		return format.Block{}, r.file.BadRow(o.Number, `task %s has no text in %q, as the first has; remove it`, t.id(), r.text)
	}
	if len(o.Get(annotations).Array()) > 0 && !resultIn(o, annotations).Exists() { // the annotator skipped it
		return format.Block{}, nil
	}
	passage, err := t.text.Split(r.file, r.splitter)
	if err != nil {
		return format.Block{}, err
	}
	list, err := t.spans()
	t.placed = spans.Placed{Err: err}
	if err == nil {
		t.placed = passage.Place(list, &r.habits)
	}
	// A mistake in the spans is for those to hear of who read them, unless there are no words to read them for.
	if t.placed.Err != nil && strings.TrimSpace(t.text.Text) == "" {
		return format.Block{}, r.file.BadRow(o.Number, "task %s has regions but no text; remove it", t.id())
	}
	t.records, err = passage.Sentences(t.placed.Spans)
	for i := range t.records {
		t.records[i].Unreviewed = t.key != annotations
		if len(t.records) == 1 {
			t.records[i].Guess = data[format.GuessKey].Str
		}
	}
	return format.Block{Records: t.records, Values: t.values, Fill: t.fill, Unread: t.unread, Extras: t.extras}, err
}

func (t *task) id() string { return cmp.Or(t.Get("id").Raw, "without an id") }

// resultIn returns the items of the result that is marked as right, or else of the last one that was not cancelled.
// An export has only the numbers of drafts and predictions, unless more was asked for.
func resultIn(o *objects.Object, key string) (result gjson.Result) {
	for _, annotation := range o.Get(key).Array() {
		if annotation.Get("ground_truth").Bool() {
			return annotation.Get("result")
		}
		if annotation.IsObject() && !annotation.Get("was_cancelled").Bool() {
			result = annotation.Get("result")
		}
	}
	return result
}

// isEntity is false for choices and notes, even where they are about an entity.
func isEntity(item gjson.Result) bool {
	kind := item.Get("type").Str
	return item.Get("value.labels").Exists() || strings.HasSuffix(kind, "labels") || kind == "taxonomy"
}

func (t *task) spans() (spans.List, error) {
	var values, scores []gjson.Result
	for _, item := range t.result.Array() {
		if isEntity(item) {
			values, scores = append(values, item.Get("value")), append(scores, item.Get("score"))
		}
	}
	list, err := spans.ParseItems(values)
	if err != nil {
		return list, errors.New(`has a region without "start", "end" and one of "labels"`)
	}
	for i, score := range scores {
		list.Spans[i].Score = cmp.Or(score.Raw, list.Spans[i].Score)
	}
	return list, nil
}

// unread names the controls whose results are no entities, and the results of old versions.
func (t *task) unread() (fields []format.Field) {
	for _, item := range t.result.Array() {
		if !isEntity(item) {
			fields = append(fields, format.Key(cmp.Or(item.Get("from_name").Str, item.Get("type").Str), format.NoRole))
		}
	}
	if resultIn(t.Object, "completions").Exists() {
		fields = append(fields, format.Key("completions", format.NoRole))
	}
	return fields
}

// extras names what a file of the labels alone would lack.
func (t *task) extras([]format.Column) (names []string) {
	for _, field := range t.unread() {
		names = append(names, field.String())
	}
	if len(t.Get(annotations).Array()) > 1 {
		names = append(names, "a task's other annotations")
	}
	return names
}

func (t *task) values(field format.Field) ([]string, error) {
	if t.key == "" {
		return nil, t.file.BadRow(t.Number, "task %s: %s %w; submit or skip every task, or export only the annotated ones", t.id(), field.Column, format.ErrMissing)
	}
	values, scores := t.placed.Values(t.records)
	if field.Role == format.Confidence {
		return scores, nil
	}
	if t.placed.Err != nil {
		return values, t.file.BadRow(t.Number, "task %s %w; correct it, and export again", t.id(), t.placed.Err)
	}
	return values, nil
}
