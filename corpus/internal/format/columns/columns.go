// Package columns reads and writes files with a word a line and a blank line after each sentence.
package columns

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "columns", Recognize: recognize, Read: read, Write: write, Tasks: tasks}

var tasks = []tagging.Task{tagging.POS, tagging.NER}

type reader struct {
	shape
	file       input.File
	wordColumn int
}

func read(source format.Source) (format.Layout, error) {
	r := reader{shape: shapeOf(source.Body), file: source.File}
	named, err := table.Named(r.file, r.width, nil)
	if len(named) > 0 {
		r.wordColumn = named[0].Number - 1
	} else if r.indexed {
		r.wordColumn = 1
	}
	r.indexed = r.indexed && r.wordColumn > 0
	t := &table.Table{File: r.file, Words: table.Field(r.wordColumn, format.Word), Indexed: r.indexed && named == nil, Slot: r.slot, Spell: r.spell, Extra: r.extra}
	layout := format.Layout{
		Blocks: t.Blocks(table.Rows(source.Document, r.parse)), Words: t.Words.Column, Spares: table.Spares(r.width),
		Guessed: named == nil, Indexed: t.Indexed, Typed: r.tabs,
	}
	for column := r.wordColumn + 1; column < r.width; column++ {
		layout.Fields = append(layout.Fields, table.Field(column, format.NoRole))
	}
	if len(named) > 1 {
		layout.Fields = named[1:]
	}
	return layout, err
}

func (r reader) slot(field format.Field, cells []input.Cell) table.Slot {
	if field.Number <= r.width {
		return table.Slot{Cell: cells[field.Number-1]}
	}
	added := input.Cell{Start: cells[r.width-1].End, End: cells[r.width-1].End}
	if r.tabs || r.width == 1 {
		return table.Slot{Cell: added, Lead: "\t"}
	}
	return table.Slot{Cell: added, Lead: " "}
}

func (r reader) extra(column int, _ string, isRead bool) string {
	if isRead || r.indexed && column == 0 {
		return ""
	}
	return format.Column{Number: column + 1}.String()
}

// spell keeps a type with spaces from shifting the columns after it.
func (r reader) spell(tag string, field format.Field, _ input.Cell) string {
	if !r.tabs && field.Number < r.width {
		return strings.ReplaceAll(tag, " ", "_")
	}
	return tag
}

func (r reader) parse(line input.Line, inSentence bool) (table.Row, error) {
	cells := line.Cells()
	switch first := cells[0].Text; {
	case first == input.DocumentStart || len(cells) > r.wordColumn && cells[r.wordColumn].Text == input.DocumentStart:
		return table.Row{Breaks: true, Holds: table.DocumentStarts}, nil
	case r.indexed && !tagging.IsNumber(first) && table.NonWordID.MatchString(first):
		return table.Row{Holds: "multiword tokens and empty nodes"}, nil
	case r.indexed && first[0] == '#' && (!line.HasTabs() || len(cells) != r.width || !r.hasTag(cells)),
		r.isComment(cells) && (!inSentence || strings.Contains(line.Text, " = ")):
		return table.Row{Holds: table.Comments}, nil
	}
	cells = r.fit(line, cells)
	if len(cells) != r.width {
		return table.Row{}, r.file.BadRow(line.Number, "the number of columns in %.60q is %d, not %d as on other lines; fill every column, and put tabs between them if a word holds a space", line.Text, len(cells), r.width)
	}
	return table.Row{Cells: cells, IsWord: true}, nil
}

// isComment tells "# sent_id = 1" from "# O" and "#tag O", which are words.
func (r reader) isComment(cells []input.Cell) bool {
	switch first := cells[0].Text; {
	case !table.IsComment(first + " "):
		return false
	case len(cells) != r.width:
		return len(cells) > 1
	case r.tagged:
		return !r.hasTag(cells)
	}
	return slices.ContainsFunc(cells, func(cell input.Cell) bool { return cell.Text == "=" })
}

// fit mends a line of the wrong width, where there is only one way to read it.
func (r reader) fit(line input.Line, cells []input.Cell) []input.Cell {
	surplus := len(cells) - r.width
	if surplus == 0 {
		return cells
	}
	if surplus < 0 && len(strings.Fields(line.Text)) == r.width { // tabs and spaces are mixed
		return input.Line{Text: strings.ReplaceAll(line.Text, "\t", " ")}.Cells()
	}
	if blank := table.WithBlankWord(line, r.width, r.wordColumn); surplus < 0 && blank != nil {
		return blank
	}
	if surplus < 0 || line.HasTabs() {
		return cells
	}
	if typed := joined(line, cells[r.width-1:]); r.width > 1 && tagging.IsEntity(typed.Text) && !r.hasTag(cells[r.width-1:]) {
		return append(cells[:r.width-1], typed) // a type with spaces
	}
	// A word with spaces in it, unless that would swallow a tag.
	first, last := r.wordColumn, r.wordColumn+surplus
	swallowsTag := slices.ContainsFunc(cells[first+1:last+1], func(cell input.Cell) bool { return tagging.IsKnown(cell.Text) && cell.Text != tagging.Placeholder })
	if swallowsTag || r.width > 1 && !r.hasTag(cells[last:]) {
		return cells
	}
	return slices.Replace(cells, first, last+1, joined(line, cells[first:last+1]))
}

func joined(line input.Line, cells []input.Cell) input.Cell {
	start, end := cells[0].Start, cells[len(cells)-1].End
	return input.Cell{Text: line.Text[start:end], Start: start, End: end}
}

func write(_ int, record format.Record) string {
	var out strings.Builder
	for i, word := range record.Words {
		out.WriteString(word)
		for _, task := range tasks {
			if labels, found := record.Labels[task]; found {
				out.WriteString("\t" + labels.Tags[i])
			}
		}
		out.WriteString("\n")
	}
	return out.String() + "\n"
}
