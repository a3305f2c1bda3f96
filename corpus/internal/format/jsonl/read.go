package jsonl

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/objects"
)

// line is an object with its sentences.
type line struct {
	*objects.Object
	reader  *reader
	records []format.Record
	words   int
	isRange []bool // for each item of its lists, if any is no word
}

func (r *reader) newLine(o *objects.Object, records []format.Record) *line {
	l := &line{Object: o, reader: r, records: records}
	for _, record := range records {
		l.words += len(record.Words)
	}
	return l
}

func (r *reader) lacksError(o *objects.Object, key string) error {
	return r.file.BadRow(o.Number, "the line lacks %q, which the first line has; give every line the same keys", key)
}

// listed reads a line whose words are a list.
func (r *reader) listed(o *objects.Object) (format.Block, error) {
	starts, most := []int{0}, input.MaxSentenceWords
	if value := o.Get(startsKey); value.Exists() && value.Raw != "null" {
		most = math.MaxInt
		if json.Unmarshal([]byte(value.Raw), &starts) != nil {
			starts = nil
		}
	}
	words, count, err := objects.List(o.Get(r.words), most)
	var isRange []bool
	if len(starts) == 1 && count <= most {
		isRange = rangesOf(o, count)
		words, count = withoutRanges(words, count, isRange)
	}
	bounds := append(starts, count)
	switch {
	case !o.Get(r.words).Exists():
		return format.Block{}, r.lacksError(o, r.words)
	case err != nil:
		return format.Block{}, r.file.BadRow(o.Number, `%q %w; give the words as in ["Ana", "left"]`, r.words, err)
	case count == 0 || count > most:
		return format.Block{}, r.file.CheckLimits(o.Number, count, "")
	case bounds[0] != 0 || !slices.IsSorted(bounds) || len(slices.Compact(slices.Clone(bounds))) < len(bounds):
		return format.Block{}, r.file.BadRow(o.Number, "%q must rise from 0 and stay below the %d words; correct or remove it", startsKey, count)
	}
	records := make([]format.Record, len(starts))
	for i, start := range starts {
		records[i] = format.Record{Words: slices.Clip(words[start:bounds[i+1]]), Line: o.Number}
		if err := format.CheckWords(r.file, o.Number, records[i].Words); err != nil {
			return format.Block{}, err
		}
	}
	l := r.newLine(o, records)
	l.isRange = isRange
	return format.Block{Records: records, Values: l.values, Fill: func(filling format.Filling) string { return l.Edited(l.setLists(filling)...) }}, nil
}

func (l *line) values(field format.Field) ([]string, error) {
	if !l.Get(field.Name).Exists() {
		return nil, missingKey{l.reader.file, l.Number, field.Name}
	}
	items, count, err := l.list(field.Name)
	if err != nil {
		return nil, l.reader.file.BadRow(l.Number, "%q %w; give a list with an item for each word", field.Name, err)
	}
	return format.OnePerWord(l.reader.file, l.Number, field, items, count, l.words)
}

// list returns the items under a key, but for those that are of no word.
func (l *line) list(key string) (items []string, count int, err error) {
	items, count, err = objects.List(l.Get(key), max(l.words, len(l.isRange)))
	items, count = withoutRanges(items, count, l.isRange)
	return items, count, err
}

// missingKey spells its message only on demand, since most lines lack most keys.
type missingKey struct {
	file input.File
	line int
	key  string
}

func (m missingKey) Is(target error) bool { return target == format.ErrMissing }

func (m missingKey) Error() string { return m.Unwrap().Error() }

func (m missingKey) Unwrap() error {
	return m.file.BadRow(m.line, "%q is missing; give every line the same keys", m.key)
}
