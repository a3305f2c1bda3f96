package corpus

import (
	"strconv"
	"strings"
)

const (
	blanks   = " \t"
	noColumn = -1
)

// cell is one column of one line.
type cell struct {
	text   string
	offset int // in the text of its part
}

func (c cell) end() int { return c.offset + len(c.text) }

// row is the line of one word.
type row struct {
	line  int
	cells []cell
}

// table is the layout of a file with a word a line: CoNLL-U, or any other columns.
type table struct {
	file         File
	width        int
	wordColumn   int
	namedColumns []int  // the tag columns that the user named
	separator    string // goes before an added column
	indexed      bool   // the first column numbers the words
	isCoNLLU     bool
	shape        shape // unless it is CoNLL-U

	tally
}

// split cuts a line at runs of the separators, and trims the cells.
func (l line) split(separators string) []cell {
	var cells []cell
	for start := 0; start < len(l.text); {
		length := strings.IndexAny(l.text[start:], separators)
		if length < 0 {
			length = len(l.text) - start
		}
		text := strings.TrimLeft(l.text[start:start+length], blanks)
		if text != "" {
			cells = append(cells, cell{strings.TrimRight(text, blanks), l.offset + start + length - len(text)})
		}
		start += length + 1
	}
	return cells
}

func (l line) hasTabs() bool { return strings.Contains(strings.Trim(l.text, blanks), "\t") }

// cells cuts a line at tabs if it has any, so that words can hold spaces.
func (l line) cells() []cell {
	if l.hasTabs() {
		return l.split("\t")
	}
	return l.split(" ")
}

// nameColumns applies File.Columns.
func (t *table) nameColumns() error {
	if t.file.Columns == "" {
		return nil
	}
	var columns []int
	seen := map[int]bool{}
	for name := range strings.SplitSeq(t.file.Columns, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(name))
		if err != nil || number < 1 || seen[number] || len(columns) == 3 {
			return t.file.errorf("can't use --columns %q; give the numbers of the word column and the tag column, from 1, as in --columns 2,4", t.file.Columns)
		}
		if number > t.width {
			return t.file.errorf("--columns names column %d, but the file has %d; count from 1", number, t.width)
		}
		seen[number] = true
		columns = append(columns, number-1)
	}
	t.wordColumn, t.namedColumns = columns[0], columns[1:]
	return nil
}

// slot is where a word's tag stands, or would stand.
type slot struct {
	cell
	lead string // what must be written before the tag
}

func (t *table) slot(task Task, column int, word row) slot {
	switch {
	case column == noColumn:
		return slot{cell{offset: word.cells[t.width-1].end()}, t.separator}
	case t.isCoNLLU && task == NER && column == miscColumn && len(t.namedColumns) == 0:
		return entitySlot(word.cells[column])
	}
	return slot{cell: word.cells[column]}
}

// tags returns what a sentence's slots in a column hold, valid or not.
func (t *table) tags(task Task, column int, rows []row) []string {
	tags := make([]string, len(rows))
	for i, row := range rows {
		tags[i] = t.slot(task, column, row).text
	}
	return tags
}
