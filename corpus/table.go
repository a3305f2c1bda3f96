package corpus

import (
	"slices"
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

	// In a spreadsheet only:
	quoting    int32 // the bytes that quotes add to text
	delimiters int32 // that a short row lacks before this cell
}

func (c cell) end() int { return c.offset + len(c.text) + int(c.quoting) }

// row is the line of one word.
type row struct {
	line  int
	cells []cell
}

// table is the layout of a file with a word a line: CoNLL-U, a spreadsheet, or any other columns.
type table struct {
	file         File
	width        int
	wordColumn   int
	namedColumns []int  // the tag columns that the user named
	separator    string // goes before an added column
	indexed      bool   // the first column numbers the words
	isCoNLLU     bool
	shape        shape  // of a column file
	sheet        *sheet // of a spreadsheet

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
			cells = append(cells, cell{text: strings.TrimRight(text, blanks), offset: l.offset + start + length - len(text)})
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
	columns, err := t.file.namedColumns(t.width, nil)
	if len(columns) > 0 {
		t.wordColumn, t.namedColumns = columns[0], columns[1:]
	}
	return err
}

func (f File) columnNames() []string {
	if f.Columns == "" {
		return nil
	}
	return commaList(f.Columns)
}

func commaList(text string) []string {
	items := strings.Split(text, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

// namedColumns returns the columns, from 0, that File.Columns gives by number or by their names in a header.
func (f File) namedColumns(width int, header []string) (columns []int, err error) {
	for _, name := range f.columnNames() {
		number, err := strconv.Atoi(name)
		if err != nil {
			number = indexFold(header, name) + 1
		}
		if number < 1 || slices.Contains(columns, number-1) || len(columns) == 3 {
			return nil, f.errorf("can't use --columns %q; give the numbers of the word column and the tag column, from 1, as in --columns 2,4, or their names in a spreadsheet's header", f.Columns)
		}
		if number > width {
			return nil, f.errorf("--columns names column %d, but the file has %d; count from 1", number, width)
		}
		columns = append(columns, number-1)
	}
	return columns, nil
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// otherColumns returns the columns that may hold tags.
func (t *table) otherColumns() (columns []int) {
	for column := range t.width {
		if t.sheet == nil && column > t.wordColumn || t.sheet != nil && column != t.wordColumn && !t.sheet.isMarker[column] {
			columns = append(columns, column)
		}
	}
	return columns
}

func (t *table) place(column int) Column {
	if t.sheet != nil {
		return t.sheet.place(column)
	}
	return Column{Number: column + 1}
}

// slot is where a word's tag stands, or would stand.
type slot struct {
	cell
	lead string // what must be written before the tag
}

func (t *table) slot(task Task, column int, word row) slot {
	switch {
	case t.sheet != nil:
		return t.sheet.slot(column, word)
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
