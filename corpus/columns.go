package corpus

import (
	"slices"
	"strconv"
	"strings"
)

const documentStart = "-DOCSTART-"

// shape is what most lines of a column file have in common.
type shape struct {
	width   int
	tabs    bool
	indexed bool
	tagged  bool // a column after the first holds known tags
}

func shapeOf(sample []line) shape {
	s := shape{width: 1, tabs: share(sample, line.hasTabs) > 0.5}
	s.tagged = share(sample, func(l line) bool { return hasTag(l.cells()) }) > 0.5
	widths := map[int]int{}
	for _, line := range sample {
		width := len(line.cells())
		if widths[width]++; widths[width] > widths[s.width] {
			s.width = width
		}
	}
	if !s.tabs && !s.tagged && isWordList(sample) {
		s.width = 1
	}
	s.indexed = s.width > 1 && isIndexed(sample, s.width)
	return s
}

func isIndexed(sample []line, width int) bool {
	if share(sample, func(l line) bool { return isNumber(l.cells()[0].text) }) <= 0.8 {
		return false
	}
	// In a very short file, the words themselves may all be numbers.
	return len(sample) >= enoughLines || width > 2 && sample[0].cells()[0].text == "1" || share(sample, func(l line) bool {
		cells := l.cells()
		return len(cells) > 1 && !isKnownTag(cells[1].text)
	}) > 0
}

func hasTag(cells []cell) bool {
	return slices.ContainsFunc(cells[1:], func(c cell) bool { return isKnownTag(c.text) })
}

func readColumns(file File, doc *document, sample []line) (*table, error) {
	s := shapeOf(sample)
	t := &table{file: file, width: s.width, indexed: s.indexed, separator: " "}
	if s.tabs || s.width == 1 {
		t.separator = "\t"
	}
	if s.indexed {
		t.wordColumn = 1
	}
	if err := t.nameColumns(); err != nil {
		return nil, err
	}
	s.indexed = s.indexed && t.wordColumn > 0
	t.indexed = s.indexed && file.Columns == ""
	for line := range doc.lines() {
		if line.isBlank() {
			t.endSentence()
			continue
		}
		cells := line.cells()
		switch first := cells[0].text; {
		case first == documentStart || len(cells) > t.wordColumn && cells[t.wordColumn].text == documentStart:
			t.endSentence()
		case s.indexed && !isNumber(first) && rangeOrEmptyNode.MatchString(first):
		case s.indexed && first[0] == '#' && (!line.hasTabs() || len(cells) != s.width || !hasTag(cells)):
		case !t.inSentence && s.isComment(cells):
		default:
			if cells = s.fit(line, cells, t.wordColumn); len(cells) != s.width {
				return nil, file.errorAt(line.number, "the number of columns in %.60q is %d, not %d as on other lines; fill every column, and put tabs between them if a word holds a space", line.text, len(cells), s.width)
			}
			if err := t.add(row{line.number, cells}); err != nil {
				return nil, err
			}
		}
	}
	if len(t.sentences) == 0 || file.Columns != "" {
		return t, nil
	}
	if err := t.checkWordColumn(); err != nil {
		return nil, err
	}
	return t, t.checkRestarts()
}

// checkWordColumn keeps tags or a mangled index from being taken for the words.
func (t *table) checkWordColumn() error {
	isNoWord := func(text string) bool {
		_, err := strconv.ParseFloat(text, 64)
		return err == nil && t.width > 2 || isEntityTag(text) || isUniversalTag(text)
	}
	if (len(t.sentences) > 1 || len(t.sentences[0]) > 2) && t.mostly(t.wordColumn, isNoWord) {
		return t.file.errorAt(t.firstLine(), "column %d holds tags or numbers, not words; name the columns with --columns WORD,TAG", t.wordColumn+1)
	}
	return nil
}

// checkRestarts finds a stray blank line, in a file whose index restarts with each sentence.
func (t *table) checkRestarts() error {
	restarts := func(rows []row) bool { return rows[0].cells[0].text == t.sentences[0][0].cells[0].text }
	if !t.indexed || !slices.ContainsFunc(t.sentences[1:], restarts) {
		return nil
	}
	for _, rows := range t.sentences {
		if !restarts(rows) {
			return t.file.errorAt(rows[0].line, "a sentence starts at word number %.20s, unlike the first; remove the blank line before it, or renumber it", rows[0].cells[0].text)
		}
	}
	return nil
}

// isComment tells "# sent_id = 1" from "# O" and "#tag O", which are words.
func (s shape) isComment(cells []cell) bool {
	if first := cells[0].text; first != "#" && !strings.HasPrefix(first, "# ") {
		return false
	}
	if len(cells) != s.width {
		return len(cells) > 1
	}
	if s.tagged {
		return !hasTag(cells)
	}
	return slices.ContainsFunc(cells, func(c cell) bool { return c.text == "=" })
}

// fit mends a line of the wrong width, where there is only one way to read it.
func (s shape) fit(l line, cells []cell, wordColumn int) []cell {
	surplus := len(cells) - s.width
	if surplus < 0 && len(l.split(blanks)) == s.width {
		return l.split(blanks) // tabs and spaces are mixed
	}
	if surplus <= 0 || l.hasTabs() {
		return cells
	}
	// A word with spaces in it, unless that would swallow a tag.
	parts := cells[wordColumn : wordColumn+surplus+1]
	swallowsTag := slices.ContainsFunc(parts[1:], func(c cell) bool { return isEntityTag(c.text) || isUniversalTag(c.text) })
	if swallowsTag || s.width > 1 && !hasTag(cells[wordColumn+surplus:]) {
		return cells
	}
	start, end := parts[0].offset, parts[surplus].end()
	word := cell{l.text[start-l.offset : end-l.offset], start}
	return slices.Replace(cells, wordColumn, wordColumn+surplus+1, word)
}
