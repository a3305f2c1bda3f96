package sheet

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/prose"
	"github.com/polyview/polyview/corpus/internal/split"
)

// spanList matches a cell of spans, as objects with a start or as lists of offsets.
var spanList = regexp.MustCompile(`^\[\s*(\{.*start|[\[(]\s*\d+\s*,)`)

// textLayout is for a sheet with raw text in a column.
func (s *sheet) textLayout() format.Layout {
	layout := format.Layout{Words: s.columns[s.words].Column, Delimiter: s.delimiter, RawText: true, ReadOnly: true}
	var spansErr error
	for column, field := range s.columns {
		if column != s.words && slices.ContainsFunc(filledValues(s.sample, column), spanList.MatchString) {
			field.Role, layout.Declared = format.Spans, true
			layout.Fields = []format.Field{field}
			spansErr = s.File.ErrorAt(s.firstLine, "%s holds spans, as in the CSV that Label Studio exports, which are not read from a sheet; export the labels as JSON", field.Column)
		} else if format.Entity <= field.Role && field.Role != format.Confidence && column != s.words && len(filledValues(s.sample, column)) > 0 {
			layout.Unread = append(layout.Unread, field)
		}
	}
	if spansErr == nil {
		layout.Untagged = s.File.ErrorAt(s.firstLine, "%s holds whole sentences, not words; give a word and its tag in each row, or JSON Lines with tokens and tags", layout.Words)
	}
	layout.Blocks = func(yield func(format.Block, error) bool) {
		for block, err := range s.textBlocks() {
			block.Values, block.Extras = func(format.Field) ([]string, error) { return nil, spansErr }, s.sampledExtras
			if !yield(block, err) {
				return
			}
		}
	}
	return layout
}

// sampledExtras names the columns that are not read, and that hold anything in the first rows.
func (s *sheet) sampledExtras(read []format.Column) (extras []string) {
	for column, field := range s.columns {
		isRead := slices.ContainsFunc(read, func(other format.Column) bool { return other.Number == field.Number })
		if !isRead && slices.ContainsFunc(s.sample, func(r row) bool { return r.value(column) != "" }) {
			extras = append(extras, field.String())
		}
	}
	return extras
}

// textBlocks yields the sentences in a column of raw text.
func (s *sheet) textBlocks() iter.Seq2[format.Block, error] {
	return prose.Blocks(s.File, split.New(s.File.Splitting), func(yield func(input.Line, error) bool) {
		for r, err := range s.rows() {
			// The whole row counts toward the limit on what is not words.
			text := input.Line{Number: r.Number, End: r.Text + r.End}
			if err == nil && r.Number >= s.firstLine && !s.isHeader(r) {
				err = s.checkWidth(r)
				if s.words < len(r.cells) {
					text.Text = r.cells[s.words].Text
				}
				if s.IsZip && looksLikeFormula(text.Text) { // the export has added it
					text.Text = strings.TrimPrefix(text.Text, "'")
				}
			}
			if !yield(text, err) {
				return
			}
		}
	})
}
