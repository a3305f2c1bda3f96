package corpus

import (
	"regexp"
	"strings"
)

// The columns of CoNLL-U, from 0.
const (
	formColumn     = 1
	uposColumn     = 3
	headColumn     = 6
	relationColumn = 7
	depsColumn     = 8
	miscColumn     = 9
	conlluWidth    = 10
)

// entityAttribute holds a word's entity tag in MISC, since CoNLL-U has no column for it.
const entityAttribute = "NER="

// rangeOrEmptyNode matches the IDs, such as 2-3 and 8.1, of lines that are not words.
var rangeOrEmptyNode = regexp.MustCompile(`^\d+[-.]\d+$`)

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isCoNLLULine(l line) bool {
	cells := l.cells()
	if len(cells) != conlluWidth {
		return false
	}
	id, head := cells[0].text, cells[headColumn].text
	return (isNumber(id) || rangeOrEmptyNode.MatchString(id)) && (isNumber(head) || head == placeholder)
}

func newCoNLLUTable(file File) (*table, error) {
	t := &table{file: file, width: conlluWidth, wordColumn: formColumn, indexed: true, isCoNLLU: true}
	return t, t.nameColumns()
}

func (r *rowReader) readCoNLLU(l line) error {
	cells := l.cells()
	switch id := cells[0].text; {
	case id[0] == '#' || id == documentStart:
	case !isNumber(id) && rangeOrEmptyNode.MatchString(id):
		r.afterNonWord = true
	case len(cells) != conlluWidth:
		return r.file.errorAt(l.number, "%d columns, but CoNLL-U has 10; separate them with tabs and write _ in empty ones, or use --format columns", len(cells))
	case !isNumber(id):
		return r.file.errorAt(l.number, "%.20q is not a word number; start the line with one, or with # if it is a comment", id)
	case !r.inSentence && id != "1":
		return r.file.errorAt(l.number, "a sentence starts at word number %.20s; number its words from 1, with no blank line between them", id)
	default:
		return r.add(row{l.number, cells})
	}
	return nil
}

func entitySlot(misc cell) slot {
	if misc.text == placeholder {
		return slot{misc, entityAttribute}
	}
	offset := misc.offset
	for attribute := range strings.SplitSeq(misc.text, "|") {
		if tag, found := strings.CutPrefix(attribute, entityAttribute); found {
			return slot{cell: cell{text: tag, offset: offset + len(entityAttribute)}}
		}
		offset += len(attribute) + len("|")
	}
	return slot{cell{offset: misc.end()}, "|" + entityAttribute}
}
