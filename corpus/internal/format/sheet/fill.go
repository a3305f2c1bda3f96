package sheet

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
)

// formulaStarts are the characters that make a formula of a cell, unless an apostrophe precedes them.
const formulaStarts = "=+-@"

// command matches a formula that calls a function or a program, unlike -ing and @ana.
var command = regexp.MustCompile(`^[=+@-].*[\pL\d].*[|(!]|^=\pL`)

// looksLikeFormula ignores apostrophes in front, so that adding one can always be undone.
func looksLikeFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "'"), formulaStarts) == 0
}

func (s *sheet) slot(field format.Field, cells []input.Cell) table.Slot {
	field.Number = s.corrected(field.Number-1, cells) + 1
	if lacking := field.Number - len(cells); lacking > 0 {
		end := cells[len(cells)-1].End
		return table.Slot{Cell: input.Cell{Start: end, End: end}, Lead: strings.Repeat(s.delimiter, lacking)}
	}
	cell := cells[field.Number-1]
	if field.Role == format.Word && s.isBlankWord(cell) {
		return table.Slot{Cell: cell}
	}
	text := strings.TrimSpace(cell.Text)
	if !isQuoted(cell) {
		cell.Start += strings.Index(cell.Text, text)
		cell.End = cell.Start + len(text)
	}
	if looksLikeFormula(text) {
		text = strings.TrimPrefix(text, "'")
	}
	return table.Slot{Cell: cell.With(text)}
}

func (s *sheet) spell(value string, _ format.Field, old input.Cell) string {
	return asCell(value, s.delimiter, s.quotesAll || isQuoted(old))
}

// asCell spells a value so that a spreadsheet program takes it for text.
func asCell(value, delimiter string, quotes bool) string {
	if looksLikeFormula(value) && len(value) > 1 {
		value = "'" + value
	}
	if quotes || strings.ContainsAny(value, quote+delimiter) || value != strings.TrimSpace(value) {
		return quote + strings.ReplaceAll(value, quote, quote+quote) + quote
	}
	return value
}

// adjust disarms the words that are commands, renews the checksum of a guess, and gives the rows without words a cell in an added column.
func (s *sheet) adjust(block *table.Block, filling format.Filling) (edits []input.Cell) {
	words := table.Field(s.words, format.Word)
	for _, cells := range block.Rows {
		if slot := s.slot(words, cells); command.MatchString(strings.TrimSpace(cells[s.words].Text)) {
			edits = append(edits, slot.With(s.spell(slot.Text, words, slot.Cell)))
		}
		if guess := filling.Records[0].Guess; guess != "" && s.guessColumn < len(cells) {
			edits = append(edits, cells[s.guessColumn].With(guess))
		}
	}
	for _, other := range block.Others {
		edits = append(edits, s.widen(row{other.Line, other.Cells}, filling)...)
	}
	return edits
}

func (s *sheet) widen(wordless row, filling format.Filling) []input.Cell {
	added := filling.Changes[0].Field
	if added.Number <= len(s.columns) {
		return nil
	}
	slot, name := s.slot(added, wordless.cells), ""
	if s.isHeader(wordless) {
		name = s.spell(cmp.Or(added.Name, string(filling.Task)), added, slot.Cell)
	}
	return []input.Cell{slot.With(slot.Lead + name)}
}
