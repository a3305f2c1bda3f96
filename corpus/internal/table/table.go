// Package table gathers rows with a word each into sentences, and writes labels
// back into their cells. The formats that have such rows share it.
package table

import (
	"iter"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Table is what a format says about its rows.
type Table struct {
	File       input.File
	Words      format.Field
	Indexed    bool   // the first column numbers each sentence's words
	FirstIndex string // that every sentence starts at, if the format fixes it

	// Slot finds where a row's value stands, or would stand.
	Slot func(format.Field, []input.Cell) Slot
	// Spell, if set, gives a value as it is written in place of an old one.
	Spell func(value string, field format.Field, old input.Cell) string
	// Adjust, if set, gives the edits that new labels need elsewhere in a block.
	Adjust func(*Block, format.Filling) []input.Cell
	// Inherit, if set, fills in the values that a block's words have from its other rows.
	Inherit func(block *Block, field format.Field, values []string)
	// Wording, if set, tells how a block's words were written.
	Wording func(block *Block, words []string) *tagging.Wording
	// Extra, if set, names what a filled cell holds besides what is read from it, if anything. Columns count from 0.
	Extra func(column int, text string, isRead bool) string
}

// What rows without words may hold.
const (
	Comments       = "comments"
	DocumentStarts = "the starts of documents"
)

// Slot is the place of a value.
type Slot struct {
	input.Cell
	Lead string // what must be written before a value there
}

// Row is a line, and what its format makes of it.
type Row struct {
	input.Line
	Cells  []input.Cell // in the line's text; nil for a line that Adjust need not see
	IsWord bool
	Breaks bool   // a sentence ends above it
	Holds  string // what a row without a word has that is worth naming, such as Comments
	Guess  string // the sentence's Record.Guess
	Quotes string // the sentence's text
}

// Rows parses each line that is not blank.
func Rows(doc *input.Document, parse func(line input.Line, inSentence bool) (Row, error)) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		inSentence := false
		for line, err := range doc.Lines(input.MaxRowBytes) {
			row := Row{Breaks: true}
			if err == nil && !line.IsBlank() {
				row, err = parse(line, inSentence)
			}
			row.Line, inSentence = line, row.IsWord || inSentence && !row.Breaks
			if !yield(row, err) {
				return
			}
		}
	}
}

// Blocks cuts rows into sentences.
func (t *Table) Blocks(rows iter.Seq2[Row, error]) iter.Seq2[format.Block, error] {
	return func(yield func(format.Block, error) bool) {
		block, numbers := &Block{table: t}, numbering{Table: t}
		hasEnded := false // the row that ends a sentence stays in its block
		for row, err := range rows {
			if (hasEnded || row.IsWord && row.Breaks) && len(block.Rows) > 0 {
				if !yield(block.finished(), nil) {
					return
				}
				block = &Block{table: t}
			}
			hasEnded = err == nil && row.Breaks && !row.IsWord
			if err == nil && row.IsWord && t.Indexed {
				err = numbers.follow(row, len(block.Rows) == 0)
			}
			if err == nil {
				err = block.add(row)
			}
			if err != nil && !yield(format.Block{}, err) {
				return
			}
			numbers.isLost = err != nil || numbers.isLost && !row.IsWord
		}
		yield(block.finished(), numbers.doubt())
	}
}

// numbering checks the numbers of words.
type numbering struct {
	*Table
	previous     string
	isLost       bool // the row before was refused
	first, stray Row  // the first word, and the first to start a sentence at another number
	restarts     bool // a later sentence starts as the first does
}

func (n *numbering) follow(row Row, startsSentence bool) error {
	previous, index := n.previous, row.Cells[0].Text
	n.previous = index
	switch number, _ := strconv.Atoi(previous); {
	case n.isLost:
	case !startsSentence && index != strconv.Itoa(number+1):
		return n.File.BadRow(row.Number, "word number %.20s follows number %.20s; number each sentence's words in order, and put a blank line between sentences", index, previous)
	case !startsSentence:
	case n.FirstIndex != "" && index != n.FirstIndex:
		return n.File.BadRow(row.Number, "a sentence starts at word number %.20s; number its words from %s, with no blank line between them", index, n.FirstIndex)
	case !n.first.IsWord:
		n.first = row
	case index == n.first.Cells[0].Text:
		n.restarts = true
	case !n.stray.IsWord:
		n.stray = row
	}
	return nil
}

// doubt finds what shows only at the end: a title, or a stray blank line where the numbers restart with each sentence.
func (n *numbering) doubt() error {
	switch {
	case n.first.IsWord && !tagging.IsNumber(n.first.Cells[0].Text):
		return n.File.ErrorAt(n.first.Number, "%.60q looks like a title or header, unlike the lines below; remove it", strings.TrimSpace(n.first.Text))
	case n.restarts && n.stray.IsWord:
		return n.File.ErrorAt(n.stray.Number, "a sentence starts at word number %.20s, unlike the first; remove the blank line before it, or renumber it", n.stray.Cells[0].Text)
	}
	return nil
}
