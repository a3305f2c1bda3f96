package jsonl

import (
	"errors"
	"slices"

	"github.com/polyview/polyview/corpus/internal/objects"
)

// This file knows the lines of particular tools by their keys.

func isProdigy(o *objects.Object) bool { return o.Get("_input_hash").Exists() }

func isDoccano(o *objects.Object) bool { return o.Get("Comments").IsArray() && o.Get("id").Exists() }

func isGLiNER(o *objects.Object) bool { return o.Get("tokenized_text").IsArray() }

// isShortExport is true for Label Studio's JSON-MIN, which has a row for each annotation of a task.
// A task that nobody has annotated has a row too, in which the annotation's id is null.
func isShortExport(o *objects.Object) bool { return o.Get("annotation_id").String() != "" }

// isSetAside finds what Prodigy's user turned down, and a task's older annotations, which Label Studio puts after the newest.
func isSetAside(o, previous *objects.Object) bool {
	if answer := o.Get("answer").Str; isProdigy(o) {
		return answer == "reject" || answer == "ignore"
	}
	repeats := func(key string) bool { return o.Get(key).Exists() && o.Get(key).Raw == previous.Get(key).Raw }
	return previous != nil && isShortExport(o) && repeats("id") && (repeats("text") || !o.Get("text").Exists())
}

var errYesOrNo = errors.New("these are Prodigy's answers of yes or no to single spans, which say nothing of the other words; complete them with its recipe ner.silver-to-gold")

func isYesOrNo(o *objects.Object) bool { return isProdigy(o) && o.Get("_view_id").Str == "ner" }

// controlsOf returns the keys of a short export's spans, which have the names that the project gives to its controls.
func controlsOf(sample []*objects.Object) (keys []string) {
	for _, o := range sample {
		for _, key := range o.Keys {
			if len(keys) < 2 && isShortExport(o) && o.Get(key).Get("0.labels").IsArray() && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// omitsEmpty reports whether the line's tool leaves out a key where a person has found no span.
func (l *line) omitsEmpty(key string) bool {
	_, hasSpans := l.reader.shapes[key]
	return isProdigy(l.Object) && key == "spans" || isShortExport(l.Object) && hasSpans
}
