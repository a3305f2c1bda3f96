package corpus

import (
	"regexp"
	"strings"
)

// formulaError is what a spreadsheet program leaves of a word such as -ing or =).
var formulaError = regexp.MustCompile(`^(#(NAME\?|REF!|VALUE!|DIV/0!|ERROR!|N/A)|Err:5\d\d)$`)

// wordlessRow is a header, title or empty row, which must grow when a column is added.
type wordlessRow struct {
	added    cell
	isHeader bool
}

// isHeader is also true where joined files repeat the header.
func (s *sheet) isHeader(l line) bool {
	if l.number >= s.firstLine && s.width == 1 {
		return false
	}
	for column, name := range s.header {
		if l.field(column) != name {
			return false
		}
	}
	return s.header != nil
}

func (s *sheet) isHeading(l line) bool {
	return l.number < s.firstLine || l.isSheetComment() || s.isHeader(l)
}

// isEmpty ignores numbers, which are often filled down over the empty rows too.
func (s *sheet) isEmpty(l line) bool {
	for column := range l.fields {
		if l.field(column) != "" && (column >= s.width || !s.isMarker[column]) {
			return false
		}
	}
	return true
}

func (s *sheet) checkWidth(file File, l line) error {
	for column := s.width; column < len(l.fields); column++ {
		if l.field(column) != "" {
			return file.errorAt(l.number, "the row %.60q has %d cells, not %d as the others; put quotes around a cell that holds %q", l.text, len(l.fields), s.width, s.delimiter)
		}
	}
	return nil
}

// cells returns a row's cells and one more, for a column that may be added.
func (s *sheet) cells(l line) []cell {
	cells := make([]cell, s.width+1)
	for column := range cells {
		if column < len(l.fields) {
			cells[column] = l.fields[column].trimmed()
		} else {
			cells[column] = cell{offset: l.fields[len(l.fields)-1].end(), delimiters: int32(column + 1 - len(l.fields))}
		}
		cells[column].offset += l.offset
	}
	return cells
}

// startsSentence follows the ids and word numbers from row to row.
func (r *rowReader) startsSentence(l line) (starts bool) {
	s := r.sheet
	if s.isHeading(l) {
		return s.isHeader(l)
	}
	if r.ids == nil {
		r.ids = make([]string, len(s.idColumns))
	}
	for i, column := range s.idColumns {
		if id := l.field(column); id != "" && id != r.ids[i] {
			r.ids[i], starts = id, true
		}
	}
	return starts || s.counterColumn != noColumn && l.field(s.counterColumn) == s.counterStart
}

func (r *rowReader) readSheet(l line) error {
	s, word := r.sheet, l.field(r.wordColumn)
	switch {
	case s.isHeading(l):
	case word == documentStart || l.field(0) == documentStart:
		r.endSentence()
	case s.isEmpty(l):
		if !s.idsGovern {
			r.endSentence()
		}
	default:
		if err := r.checkSheetRow(l, word); err != nil {
			return err
		}
		return r.add(row{l.number, s.cells(l)})
	}
	if isHeader := s.isHeader(l); isHeader || len(l.fields) == s.width && s.width > 1 {
		r.wordlessRows = append(r.wordlessRows, wordlessRow{s.cells(l)[s.width], isHeader})
	}
	return nil
}

func (r *rowReader) checkSheetRow(l line, word string) error {
	if err := r.sheet.checkWidth(r.file, l); err != nil {
		return err
	}
	switch {
	case word == "":
		return r.file.errorAt(l.number, "the row %.60q has no word in %s; fill it in, or empty the row", l.text, r.place(r.wordColumn))
	case strings.ContainsAny(word, "\t\r\n"):
		return r.file.errorAt(l.number, "the word %.40q holds a tab or a line break; give a word a row, and close any quote that opens a cell", word)
	case strings.ContainsAny(word[:1], "#E") && formulaError.MatchString(word):
		return r.file.errorAt(l.number, "the spreadsheet program took a word for a formula and left %s; format the column as text, and type the word again", word)
	}
	return nil
}

// cellPassages yields the sentences in a spreadsheet's column of raw text.
func (p *parser) cellPassages(yield func(passage, error) bool) {
	s, cutter := p.textSheet, p.newCutter()
	for l, err := range sheetRecords(p.file, s.delimiter, p.wholeLines(maxRowBytes)) {
		text := line{number: l.number}
		if err == nil && l.number >= s.firstLine && !s.isHeader(l) {
			if err = s.checkWidth(p.file, l); s.wordColumn < len(l.fields) {
				text.text = l.fields[s.wordColumn].text
			}
		}
		if cutter.filler += l.size() - len(text.text); !cutter.yieldFrom(text, err, yield) {
			return
		}
	}
}
