package corpus

import "strings"

// formulaStarts are the characters that make a formula of a cell, unless an apostrophe precedes them.
const formulaStarts = "=+-@"

func (s *sheet) slot(column int, word row) slot {
	if column == noColumn {
		column = s.width
	}
	c := word.cells[column]
	if len(c.text) > 1 && c.text[0] == '\'' && strings.Contains(formulaStarts, c.text[1:2]) {
		c.text, c.quoting = c.text[1:], c.quoting+1
	}
	return slot{c, strings.Repeat(s.delimiter, int(c.delimiters))}
}

// asCell returns a label as it is written in place of a cell.
func (s *sheet) asCell(label string, old cell) string {
	if strings.Contains(formulaStarts, label[:1]) {
		label = "'" + label
	}
	if s.quotesAll || old.quoting >= int32(2*len(quote)) || strings.ContainsAny(label, quote+s.delimiter) {
		return quote + strings.ReplaceAll(label, quote, quote+quote) + quote
	}
	return label
}

// widen gives the rows without words a cell in the added column.
func (s *sheet) widen(rows []wordlessRow, task Task) []edit {
	var edits []edit
	for _, row := range rows {
		text := strings.Repeat(s.delimiter, int(row.added.delimiters))
		if row.isHeader {
			text += s.asCell(string(task), row.added)
		}
		edits = append(edits, row.added.replacedBy(text))
	}
	return edits
}
