// Package conllu reads and writes treebanks in CoNLL-U and CoNLL-X.
package conllu

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "conllu", Recognize: recognize, Read: read, Write: write}

// The columns, from 0.
const (
	formColumn     = 1
	uposColumn     = 3
	headColumn     = 6
	relationColumn = 7
	depsColumn     = 8
	miscColumn     = 9
	width          = 10
)

const (
	entityAttribute  = "NER="            // holds a word's entity tag in MISC, since no column does
	emptyNodeComment = "# empty_node = " // keeps the line of an empty node
)

func recognize(source format.Source) (format.Evidence, error) {
	return format.Sure.If(tagging.Share(source.Body, isWordLine) >= 0.5), nil
}

func isWordLine(line input.Line) bool {
	cells := line.Cells()
	if len(cells) != width {
		return false
	}
	id, head := cells[0].Text, cells[headColumn].Text
	return (tagging.IsNumber(id) || table.NonWordID.MatchString(id)) && (tagging.IsNumber(head) || head == tagging.Placeholder)
}

type treebank struct{ *input.Document }

func read(source format.Source) (format.Layout, error) {
	bank := treebank{source.Document}
	t := &table.Table{File: source.File, Words: table.Field(formColumn, format.Word), Indexed: true, FirstIndex: "1", Slot: slot, Adjust: bank.dropEnhancedGraph}
	entities := table.Field(miscColumn, format.Entity)
	entities.Remedy = "use --task pos for a treebank, or give every word NER=TAG in the last column"
	fields := []format.Field{entities, table.Field(uposColumn, format.Universal), table.Field(headColumn, format.Head), table.Field(relationColumn, format.Relation)}
	named, err := table.Named(source.File, width, nil)
	if len(named) > 0 {
		t.Words, fields = named[0], append(fields, named[1:]...)
	}
	return format.Layout{Blocks: t.Blocks(table.Rows(source.Document, bank.parse)), Words: t.Words.Column, Fields: fields, Declared: true}, err
}

func (t treebank) parse(line input.Line, _ bool) (table.Row, error) {
	cells := line.Cells()
	switch id := cells[0].Text; {
	case id[0] == '#' || id == input.DocumentStart:
		return table.Row{}, nil
	case !tagging.IsNumber(id) && table.NonWordID.MatchString(id):
		return table.Row{Cells: cells}, nil
	case len(cells) != width:
		return table.Row{}, t.File.ErrorAt(line.Number, "%d columns, but CoNLL-U has 10; separate them with tabs and write _ in empty ones, or use --format columns", len(cells))
	case !tagging.IsNumber(id):
		return table.Row{}, t.File.ErrorAt(line.Number, "%.20q is not a word number; start the line with one, or with # if it is a comment", id)
	}
	return table.Row{Cells: cells, IsWord: true}, nil
}

func slot(field format.Field, cells []input.Cell) table.Slot {
	cell := cells[field.Number-1]
	if field.Role != format.Entity {
		return table.Slot{Cell: cell}
	}
	if cell.Text == tagging.Placeholder {
		return table.Slot{Cell: cell, Lead: entityAttribute}
	}
	start := cell.Start
	for attribute := range strings.SplitSeq(cell.Text, "|") {
		if tag, found := strings.CutPrefix(attribute, entityAttribute); found {
			return table.Slot{Cell: input.Cell{Text: tag, Start: start + len(entityAttribute), End: start + len(attribute)}}
		}
		start += len(attribute) + len("|")
	}
	return table.Slot{Cell: input.Cell{Start: cell.End, End: cell.End}, Lead: "|" + entityAttribute}
}

// dropEnhancedGraph blanks DEPS, which belongs to the old tree. The format allows no empty
// node without it, and no comment among the words, so each moves into a comment above them.
func (t treebank) dropEnhancedGraph(block *table.Block, filling format.Filling) (edits []input.Cell) {
	if filling.Task != tagging.Dep || len(block.Rows) == 0 {
		return nil
	}
	top := block.Rows[0][0].Start
	for _, row := range block.Others {
		id := row.Cells[0]
		start := id.Start - strings.Index(row.Text, id.Text)
		top = min(top, start)
		if strings.Contains(id.Text, ".") {
			comment := emptyNodeComment + row.Text + cmp.Or(row.End, t.Newline())
			edits = append(edits, input.Cell{Text: comment, Start: top, End: top}, input.Cell{Start: start, End: start + len(row.Text+row.End)})
		}
	}
	for _, cells := range block.Rows {
		edits = append(edits, cells[depsColumn].With(tagging.Placeholder))
	}
	return edits
}

func write(task tagging.Task, number int, record format.Record) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# sent_id = %d\n# text = %s\n", number, cmp.Or(record.Text, strings.Join(record.Words, " ")))
	offsets := record.Offsets()
	for i, word := range record.Words {
		cells := slices.Repeat([]string{tagging.Placeholder}, width)
		cells[0], cells[formColumn] = strconv.Itoa(i+1), word
		if task == tagging.Dep {
			cells[headColumn], cells[relationColumn] = strconv.Itoa(record.Heads[i]), record.Tags[i]
		} else {
			cells[uposColumn] = record.Tags[i]
		}
		if i+1 < len(offsets) && offsets[i][1] == offsets[i+1][0] {
			cells[miscColumn] = "SpaceAfter=No"
		}
		out.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return out.String() + "\n"
}
