package corpus

import "strconv"

// rowReader gathers the lines of a table into sentences.
type rowReader struct {
	*table
	sentences    [][]row
	inSentence   bool
	afterNonWord bool // a range or an empty node has come since the last blank line
}

func (r *rowReader) read(l line) error {
	switch {
	case l.isBlank():
		r.endSentence()
		return nil
	case r.isCoNLLU:
		return r.readCoNLLU(l)
	}
	return r.readColumns(l)
}

func (r *rowReader) endSentence() { r.inSentence, r.afterNonWord = false, false }

// betweenSentences reports whether a part may end here.
func (r *rowReader) betweenSentences() bool { return !r.inSentence && !r.afterNonWord }

// add appends a word to the current sentence, or starts a sentence with it.
func (r *rowReader) add(word row) error {
	if !r.inSentence {
		r.sentences, r.inSentence = append(r.sentences, nil), true
	}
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
