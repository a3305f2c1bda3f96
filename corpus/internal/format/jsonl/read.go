package jsonl

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

func (r *reader) firstObject() (*object, error) {
	filler := 0
	for line, err := range r.Lines(input.MaxRecordBytes) {
		if err == nil && !line.IsBlank() {
			return r.parse(line)
		}
		filler += line.Size()
		if err := cmp.Or(err, r.File.CheckFiller(line.Number, filler)); err != nil {
			return nil, err
		}
	}
	return nil, input.EmptyError(r.File)
}

func (r *reader) blocks(yield func(format.Block, error) bool) {
	filler := 0
	for line, err := range r.Lines(input.MaxRecordBytes) {
		var block format.Block
		if err == nil {
			block, err = r.block(line)
		}
		filler += line.Size()
		if len(block.Records) > 0 {
			filler = 0
		}
		if !yield(block, cmp.Or(err, r.File.CheckFiller(line.Number, filler))) {
			return
		}
	}
}

func (r *reader) block(line input.Line) (format.Block, error) {
	o, err := r.parse(line)
	if err != nil {
		return format.Block{}, err
	}
	switch value := o.get(r.words); {
	case line.IsBlank():
	case !value.Exists():
		err = r.File.ErrorAt(line.Number, "the line lacks %q, which the first line has; give every line the same keys", r.words)
	case !r.holdsText:
		o.records, err = r.listedSentences(o)
	case !isText(value):
		err = r.File.ErrorAt(line.Number, "%q is not a string, as it is on the first line; put the text in quotes", r.words)
	default:
		o.records, err = prose.Cut(r.File, r.splitter, line.Number, value.Str)
	}
	for _, record := range o.records {
		o.words += len(record.Words)
	}
	return format.Block{Records: o.records, Size: line.Size(), Content: o}, err
}

func (r *reader) listedSentences(o *object) (records []format.Record, err error) {
	starts, most := []int{0}, input.MaxSentenceWords
	if value := o.get(startsKey); value.Exists() && value.Raw != "null" {
		most = math.MaxInt
		if json.Unmarshal([]byte(value.Raw), &starts) != nil {
			starts = nil
		}
	}
	words, count, err := o.list(r.words, most)
	switch {
	case err != nil:
		return nil, r.File.ErrorAt(o.Number, `%q %w; give the words as in ["Ana", "left"]`, r.words, err)
	case count == 0 || count > most:
		return nil, r.File.CheckLimits(o.Number, count, "")
	case slices.Contains(words, ""):
		return nil, r.File.ErrorAt(o.Number, "word %d of %q is empty; remove it and its tag", slices.Index(words, "")+1, r.words)
	}
	bounds := append(starts, count)
	if bounds[0] != 0 || !slices.IsSorted(bounds) || len(slices.Compact(slices.Clone(bounds))) < len(bounds) {
		return nil, r.File.ErrorAt(o.Number, "%q must rise from 0 and stay below the %d words; correct or remove it", startsKey, count)
	}
	for i, start := range starts {
		sentence := slices.Clip(words[start:bounds[i+1]])
		for _, word := range sentence {
			if err := r.File.CheckLimits(o.Number, len(sentence), word); err != nil {
				return nil, err
			}
		}
		records = append(records, format.Record{Sentence: tagging.Sentence{Words: sentence, Line: o.Number}})
	}
	return records, nil
}
