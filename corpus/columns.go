package corpus

import (
	"slices"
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
	numbered := share(sample, func(l line) bool { return isNumber(l.cells()[0].text) }) > 0.8
	numbersAreWords := share(sample, func(l line) bool {
		cells := l.cells()
		return len(cells) < 2 || isEntityTag(cells[1].text) || isUniversalTag(cells[1].text)
	}) == 1 && (s.width == 2 || sample[0].cells()[0].text != "1")
	s.indexed = s.width > 1 && numbered && !numbersAreWords
	return s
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
	t.indexed = t.indexed && file.Columns == ""
	for line := range doc.lines() {
		if line.isBlank() {
			t.endSentence()
			continue
		}
		cells := line.cells()
		switch first := cells[0].text; {
		case first == documentStart || len(cells) > t.wordColumn && cells[t.wordColumn].text == documentStart:
			t.endSentence()
		case s.indexed && (first[0] == '#' || !isNumber(first) && rangeOrEmptyNode.MatchString(first)):
		case !t.inSentence && s.isComment(cells):
		default:
			if cells = s.fit(line, cells, t.wordColumn); len(cells) != s.width {
				return nil, file.errorAt(line.number, "%.60q has %d of the %d columns that other lines have; fill every column, and put tabs between them if a word holds a space", line.text, len(cells), s.width)
			}
			if err := t.add(row{line.number, cells}); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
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
