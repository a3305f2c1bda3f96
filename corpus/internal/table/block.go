package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Block is a sentence, and the lines between it and the one before.
type Block struct {
	Rows   [][]input.Cell // of its words, in the block's text
	Others []Row          // the rows without words that have cells
	Text   string         // of the sentence, if a row quotes it

	table     *Table
	record    format.Record
	text      []byte
	wordBytes int
	holds     []string // in its rows without words
}

func (b *Block) add(row Row) error {
	offset := len(b.text) + len(row.Mark)
	for i := range row.Cells {
		row.Cells[i].Start += offset
		row.Cells[i].End += offset
	}
	for _, piece := range []string{row.Mark, row.Text, row.End} {
		b.text = append(b.text, piece...)
	}
	b.record.Guess, b.Text = cmp.Or(b.record.Guess, row.Guess), cmp.Or(row.Quotes, b.Text)
	if row.Holds != "" && !slices.Contains(b.holds, row.Holds) {
		b.holds = append(b.holds, row.Holds)
	}
	if row.IsWord {
		word := b.table.Slot(b.table.Words, row.Cells).Text
		b.Rows, b.wordBytes = append(b.Rows, row.Cells), b.wordBytes+len(word)
		b.record.Words, b.record.Lines = append(b.record.Words, word), append(b.record.Lines, row.Number)
		if err := b.table.File.CheckLimits(row.Number, len(b.Rows), word); err != nil {
			return err
		}
	} else if row.Cells != nil {
		b.Others = append(b.Others, row)
	}
	return b.table.File.CheckFiller(row.Number, len(b.text)-b.wordBytes)
}

func (b *Block) finished() format.Block {
	block := format.Block{Size: len(b.text), Values: b.values, Fill: b.fill, Extras: b.extras}
	if len(b.Rows) > 0 {
		b.record.Line = b.record.Lines[0]
		if b.table.Wording != nil {
			b.record.Wording = b.table.Wording(b, b.record.Words)
		}
		block.Records = []format.Record{b.record}
	}
	return block
}

func (b *Block) values(field format.Field) ([]string, error) {
	values := make([]string, len(b.Rows))
	for i, cells := range b.Rows {
		values[i] = b.table.Slot(field, cells).Text
	}
	if b.table.Inherit != nil {
		b.table.Inherit(b, field, values)
	}
	return values, nil
}

func (b *Block) extras(read []format.Column) []string {
	extras := slices.Clone(b.holds)
	for _, cells := range b.Rows {
		for column, cell := range cells {
			if b.table.Extra == nil || tagging.IsMissing(strings.TrimSpace(cell.Text)) {
				continue
			}
			isRead := slices.ContainsFunc(read, func(other format.Column) bool { return other.Number == column+1 })
			if extra := b.table.Extra(column, cell.Text, isRead); extra != "" && !slices.Contains(extras, extra) {
				extras = append(extras, extra)
			}
		}
	}
	return extras
}

func (b *Block) fill(filling format.Filling) string {
	var edits []input.Cell
	if b.table.Adjust != nil {
		edits = b.table.Adjust(b, filling)
	}
	for i, cells := range b.Rows {
		lead := "" // a short row needs each delimiter only once
		for _, change := range filling.Changes {
			slot, value := b.table.Slot(change.Field, cells), change.Values[i]
			if slot.Text == value && slot.Lead == "" {
				continue
			}
			if b.table.Spell != nil {
				value = b.table.Spell(value, change.Field, slot.Cell)
			}
			edits = append(edits, slot.With(strings.TrimPrefix(slot.Lead, lead)+value))
			lead = slot.Lead
		}
	}
	return input.Edited(string(b.text), edits)
}
