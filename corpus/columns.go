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

func newColumnsTable(file File, sample []line) (*table, error) {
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
	t.shape, t.indexed = s, s.indexed && file.Columns == ""
	return t, nil
}

func (r *rowReader) readColumns(l line) error {
	s, cells := r.shape, l.cells()
	switch first := cells[0].text; {
	case first == documentStart || len(cells) > r.wordColumn && cells[r.wordColumn].text == documentStart:
		r.endSentence()
	case s.indexed && !isNumber(first) && rangeOrEmptyNode.MatchString(first):
	case s.indexed && first[0] == '#' && (!l.hasTabs() || len(cells) != s.width || !hasTag(cells)):
	case !r.inSentence && s.isComment(cells):
	default:
		if cells = s.fit(l, cells, r.wordColumn); len(cells) != s.width {
			return r.file.errorAt(l.number, "the number of columns in %.60q is %d, not %d as on other lines; fill every column, and put tabs between them if a word holds a space", l.text, len(cells), s.width)
		}
		return r.add(row{l.number, cells})
	}
	return nil
}

// checkInferredColumns keeps tags or a mangled index from being taken for the
// words, and finds a stray blank line where the index restarts with each sentence.
func (t *table) checkInferredColumns(total counts) error {
	switch {
	case t.isCoNLLU || t.file.Columns != "" || t.sheet != nil && t.sheet.header != nil:
	case t.startsWithTitle(total):
		return t.titleError()
	case (total.sentences > 1 || total.words > 2) && t.noWords.holds():
		return t.file.errorAt(t.firstLine, "column %d holds tags or numbers, not words; name the columns with --columns WORD,TAG", t.wordColumn+1)
	case t.indexed && t.restarts && t.strayAtLine > 0:
		return t.file.errorAt(t.strayAtLine, "a sentence starts at word number %.20s, unlike the first; remove the blank line before it, or renumber it", t.strayIndex)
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
	word := cell{text: l.text[start-l.offset : end-l.offset], offset: start}
	return slices.Replace(cells, wordColumn, wordColumn+surplus+1, word)
}
