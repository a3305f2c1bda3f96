package sheet

import (
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
)

// formulaStarts are the characters that make a formula of a cell, unless an apostrophe precedes them.
const formulaStarts = "=+-@"

func (s *sheet) slot(field format.Field, cells []input.Cell) table.Slot {
	if lacking := field.Number - len(cells); lacking > 0 {
		end := cells[len(cells)-1].End
		return table.Slot{Cell: input.Cell{Start: end, End: end}, Lead: strings.Repeat(s.delimiter, lacking)}
	}
	cell := cells[field.Number-1]
	text := strings.TrimSpace(cell.Text)
	if !isQuoted(cell) {
		cell.Start += strings.Index(cell.Text, text)
		cell.End = cell.Start + len(text)
	}
	if field.Role != format.Word && len(text) > 1 && text[0] == '\'' && strings.Contains(formulaStarts, text[1:2]) {
		text = text[1:]
	}
	return table.Slot{Cell: cell.With(text)}
}

func (s *sheet) spell(label string, old input.Cell) string {
	if strings.Contains(formulaStarts, label[:1]) {
		label = "'" + label
	}
	if s.quotesAll || isQuoted(old) || strings.ContainsAny(label, quote+s.delimiter) {
		return quote + strings.ReplaceAll(label, quote, quote+quote) + quote
	}
	return label
}

// widen gives the rows without words a cell in an added column.
func (s *sheet) widen(block *table.Block, filling format.Filling) (edits []input.Cell) {
	added := filling.Changes[0].Field
	if added.Number <= len(s.columns) {
		return nil
	}
	for _, other := range block.Others {
		slot, name := s.slot(added, other.Cells), ""
		if s.isHeader(row{other.Line, other.Cells}) {
			name = s.spell(string(filling.Task), slot.Cell)
		}
		edits = append(edits, slot.With(slot.Lead+name))
	}
	return edits
}
