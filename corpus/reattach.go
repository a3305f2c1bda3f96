package corpus

import (
	"cmp"
	"strconv"
	"strings"
)

// emptyNodeComment starts the comment that keeps the line of an empty node.
const emptyNodeComment = "# empty_node = "

// reattach returns the text of a CoNLL-U file with the predicted trees in it.
func (c *Corpus) reattach(predictions []Prediction) (string, error) {
	if len(predictions) != len(c.rows) {
		return "", c.File.errorf("%d predictions for the file's %d sentences", len(predictions), len(c.rows))
	}
	edits := c.emptyNodeEdits()
	for i, rows := range c.rows {
		for j, row := range rows {
			edits = append(edits,
				row.cells[headColumn].replacedBy(strconv.Itoa(predictions[i].Heads[j])),
				row.cells[relationColumn].replacedBy(predictions[i].Tags[j]),
				row.cells[depsColumn].replacedBy(placeholder))
		}
	}
	return edited(c.text, edits), nil
}

// emptyNodeEdits moves each empty node into a comment above its sentence. The
// format allows no empty node without an enhanced graph, and no comment among the words.
func (c *Corpus) emptyNodeEdits() []edit {
	var edits []edit
	var l line
	commentsEnd, inSentence := 0, false
	for rest := c.text; rest != ""; {
		l, rest = l.next(rest, len(rest))
		end := len(c.text) - len(rest)
		start := end - len(l.end) - len(l.text)
		if l.isBlank() {
			inSentence = false
			continue
		}
		id := l.cells()[0].text
		if id[0] == '#' || id == documentStart {
			continue
		}
		if !inSentence {
			commentsEnd, inSentence = start, true
		}
		if strings.Contains(id, ".") {
			comment := emptyNodeComment + l.text + cmp.Or(l.end, c.style.newline())
			edits = append(edits, edit{commentsEnd, commentsEnd, comment}, edit{start, end, ""})
		}
	}
	return edits
}
