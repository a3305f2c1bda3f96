package corpus

import "strconv"

// rowReader gathers the lines of a table into sentences.
type rowReader struct {
	*table
	sentences    [][]row
	inSentence   bool
	afterNonWord bool // a range or an empty node has come since the last blank line
	filler       int  // bytes other than words since a sentence began

	ids          []string // a spreadsheet's latest, for each of its id columns
	wordlessRows []wordlessRow
}

func (r *rowReader) read(l line) error {
	r.filler += l.size()
	if err := r.file.checkFiller(l.number, r.filler); err != nil {
		return err
	}
	switch {
	case r.sheet != nil:
		return r.readSheet(l)
	case l.isBlank():
		r.endSentence()
		return nil
	case r.isCoNLLU:
		return r.readCoNLLU(l)
	}
	return r.readColumns(l)
}

func (r *rowReader) endSentence() { r.inSentence, r.afterNonWord = false, false }

// mayEndBefore reports whether a part may end before a line, which it must be shown before read is.
func (r *rowReader) mayEndBefore(l line) bool {
	if r.sheet != nil && r.startsSentence(l) {
		r.endSentence()
	}
	return !r.inSentence && !r.afterNonWord
}

// add appends a word to the current sentence, or starts a sentence with it.
func (r *rowReader) add(word row) error {
	if !r.inSentence {
		r.sentences, r.inSentence, r.filler = append(r.sentences, nil), true, 0
	}
	r.filler -= len(word.cells[r.wordColumn].text)
	rows := &r.sentences[len(r.sentences)-1]
	if r.indexed && len(*rows) > 0 {
		previous, index := (*rows)[len(*rows)-1].cells[0].text, word.cells[0].text
		if number, _ := strconv.Atoi(previous); index != strconv.Itoa(number+1) {
			return r.file.errorAt(word.line, "word number %.20s follows number %.20s; number each sentence's words in order, and put a blank line between sentences", index, previous)
		}
	}
	*rows = append(*rows, word)
	return r.file.checkLimits(word.line, len(*rows), word.cells[r.wordColumn].text)
}
