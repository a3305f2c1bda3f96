package input

import (
	"cmp"
	"slices"
	"strings"
)

// Blanks separate columns.
const Blanks = " \t"

const usualCells = 10

// Cell is a value, and the bytes where it is written, with any quotes.
type Cell struct {
	Text       string
	Start, End int
}

// split cuts a line at runs of a separator, and trims the cells.
func (l Line) split(separator string) []Cell {
	cells := make([]Cell, 0, min(usualCells, 1+strings.Count(l.Text, separator)))
	end := 0
	for field := range strings.SplitSeq(l.Text, separator) {
		if text := strings.Trim(field, Blanks); text != "" {
			start := end + strings.Index(l.Text[end:], text)
			end = start + len(text)
			cells = append(cells, Cell{text, start, end})
		}
	}
	return cells
}

func (l Line) HasTabs() bool { return strings.Contains(strings.Trim(l.Text, Blanks), "\t") }

// Cells cuts a line at tabs if it has any, so that words can hold spaces.
func (l Line) Cells() []Cell {
	if l.HasTabs() {
		return l.split("\t")
	}
	return l.split(" ")
}

// With returns the edit that writes text in the cell's place.
func (c Cell) With(text string) Cell { return Cell{text, c.Start, c.End} }

// Edited applies edits that don't overlap. Insertions at one place keep their order.
func Edited(text string, edits []Cell) string {
	slices.SortStableFunc(edits, func(a, b Cell) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	copied := 0
	for _, edit := range edits {
		out.WriteString(text[copied:edit.Start])
		out.WriteString(edit.Text)
		copied = edit.End
	}
	return out.String() + text[copied:]
}
