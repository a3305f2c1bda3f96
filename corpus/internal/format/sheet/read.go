package sheet

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
)

// formulaError is what a spreadsheet program leaves of a word such as -ing or =).
var formulaError = regexp.MustCompile(`^(#(NAME\?|REF!|VALUE!|DIV/0!|ERROR!|N/A)|Err:5\d\d)$`)

// wordLayout is for a sheet with a word in each row.
func (s *sheet) wordLayout() format.Layout {
	t := &table.Table{File: s.File, Words: table.Field(s.words, format.Word), Slot: s.slot, Spell: s.spell, Adjust: s.adjust, Extra: s.extra}
	layout := format.Layout{
		Blocks: t.Blocks(s.wordRows), Words: s.columns[s.words].Column, Delimiter: s.delimiter, Fields: s.named,
		Spares: table.Spares(len(s.columns)), Guessed: s.header == nil && s.File.Columns == "", Typed: true,
	}
	for i, field := range s.columns {
		switch {
		case slices.Contains(s.idColumns, i):
			field.Holds = "sentence ids"
			layout.Markers = append(layout.Markers, field.Column)
		case i == s.counterColumn:
			field.Holds = "word numbers"
			layout.Markers = append(layout.Markers, field.Column)
		case i != s.words && !s.isMarker[i] && s.named == nil && !s.isCorrection(i) && !s.isAid(i):
			layout.Fields = append(layout.Fields, field)
		}
	}
	return layout
}

func (s *sheet) extra(column int, _ string, isRead bool) string {
	if isRead || column >= len(s.columns) || s.isAid(column) || s.isCorrection(column) || column == s.positionColumn {
		return ""
	}
	return s.columns[column].String()
}

func (s *sheet) rows() iter.Seq2[row, error] {
	return rowsOf(s.File, s.delimiter, s.lines)
}

func (s *sheet) wordRows(yield func(table.Row, error) bool) {
	ids, position := make([]string, len(s.idColumns)), 0
	for r, err := range s.rows() {
		next := table.Row{Line: r.Line, Cells: r.cells}
		switch word := r.value(s.words); {
		case err != nil:
		case s.isWord(r):
			next.IsWord, next.Breaks = true, s.startsSentence(r, ids)
			err = cmp.Or(s.checkNotHeader(r), s.checkWord(r, word), s.checkSpelling(r), s.checkCorrections(r))
			if s.guessColumn != noColumn {
				next.Guess = r.value(s.guessColumn)
			}
		case s.isHeader(r):
			next.Breaks = true
		case r.Number < s.firstLine || r.isComment():
			if r.filled() > 0 && !separatorLine.MatchString(r.Text) {
				next.Holds = "titles and comments"
			}
		case s.isEmpty(r):
			next.Breaks = s.startsSentence(r, ids) || !s.idsGovern
		default:
			next.Breaks, next.Holds = true, table.DocumentStarts
		}
		if next.Breaks {
			position = 0
		}
		if next.IsWord {
			position++
			err = cmp.Or(err, s.checkPosition(r, position))
		}
		// Only these rows without words grow when a column is added.
		if !next.IsWord && !s.isHeader(r) && (len(r.cells) != len(s.columns) || len(r.cells) == 1) {
			next.Cells = nil
		}
		if !yield(next, err) {
			return
		}
	}
}

func (s *sheet) isWord(r row) bool {
	startsDocument := r.value(s.words) == input.DocumentStart || r.value(0) == input.DocumentStart
	return r.Number >= s.firstLine && !r.isComment() && !s.isHeader(r) && !startsDocument && !s.isEmpty(r)
}

// isHeader is also true where joined files repeat the header.
func (s *sheet) isHeader(r row) bool {
	for column, name := range s.header {
		if r.value(column) != name {
			return false
		}
	}
	return s.header != nil && (r.Number < s.firstLine || len(s.header) > 1)
}

// isEmpty ignores numbers, which are often filled down over the empty rows too.
func (s *sheet) isEmpty(r row) bool {
	for column := range r.cells {
		if r.value(column) != "" && (column >= len(s.columns) || !s.isMarker[column]) {
			return false
		}
	}
	return true
}

// startsSentence follows the latest ids, and the word numbers, from row to row.
func (s *sheet) startsSentence(r row, ids []string) (starts bool) {
	for i, column := range s.idColumns {
		if id := r.value(column); id != "" && id != ids[i] {
			ids[i], starts = id, true
		}
	}
	return starts || s.counterColumn != noColumn && r.value(s.counterColumn) == s.counterStart
}

func (s *sheet) checkWidth(r row) error {
	for column := len(s.columns); column < len(r.cells); column++ {
		if r.value(column) != "" {
			return s.File.BadRow(r.Number, "the row %.60q has %d cells, not %d as the others; put quotes around a cell that holds %q, or give an added column a name in the header", r.Text, len(r.cells), len(s.columns), s.delimiter)
		}
	}
	return nil
}

func (s *sheet) checkWord(r row, word string) error {
	switch err := s.checkWidth(r); {
	case err != nil:
		return err
	case s.words < len(r.cells) && s.isBlankWord(r.cells[s.words]):
	case word == "":
		return s.File.BadRow(r.Number, "the row %.60q has no word in %s; fill it in, or empty the row", r.Text, s.columns[s.words].Column)
	case strings.ContainsAny(word, "\t\r\n"):
		return s.File.BadRow(r.Number, "the word %.40q holds a tab or a line break; give a word a row, and close any quote that opens a cell", word)
	case strings.ContainsAny(word[:1], "#E") && formulaError.MatchString(word):
		return s.File.BadRow(r.Number, "the spreadsheet program took a word for a formula and left %s; format the column as text, and type the word again", word)
	}
	return nil
}

// isBlankWord finds the space that is a word in a corpus with a character a row.
func (s *sheet) isBlankWord(cell input.Cell) bool {
	return utf8.RuneCountInString(cell.Text) == 1 && strings.TrimSpace(cell.Text) == "" && (s.delimiter == "\t" || isQuoted(cell))
}

// checkPosition keeps a row that was added or removed from shifting the heads, or going unnoticed.
func (s *sheet) checkPosition(r row, position int) error {
	if s.positionColumn == noColumn || strings.TrimSuffix(r.value(s.positionColumn), ".0") == strconv.Itoa(position) {
		return nil
	}
	if s.columnFor(format.Head) < 0 {
		return s.File.ErrorAt(r.Number, "word %d of its sentence has the number %.20q, so a row is missing or was added; put it right, or number the sentence's words anew from 1", position, r.value(s.positionColumn))
	}
	return s.File.ErrorAt(r.Number, "word %d of its sentence has the number %.20q; number the words from 1, and correct the heads to match", position, r.value(s.positionColumn))
}
