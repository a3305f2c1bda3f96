package corpus

import (
	"bytes"
	"iter"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// unsettledWords is how many words at the end of a fragment may yet join, as "a" and "." do in "a.b".
const unsettledWords = 2

// passage is a sentence of plain text as it stands in the file.
type passage struct {
	text string
	line int
}

// passages yields the sentences of plain text, without holding a whole line.
func (p *parser) passages() iter.Seq2[passage, error] {
	return func(yield func(passage, error) bool) {
		cutter := lineCutter{file: p.file, format: p.format}
		for fragment, err := range p.fragments() {
			var cut []passage
			if err == nil {
				cut, err = cutter.add(fragment)
			}
			for _, passage := range cut {
				if !yield(passage, nil) {
					return
				}
			}
			if err != nil {
				yield(passage{}, err)
				return
			}
		}
	}
}

// lineCutter cuts lines of plain text into sentences, as their fragments come.
type lineCutter struct {
	file   File
	format string

	inLine     bool   // past the line's leading space
	pending    []byte // text whose sentence may go on in the next fragment
	retryAt    int    // the length of pending at which to look at it again
	letterless int    // characters since the last letter
}

// add returns the sentences that a fragment completes, and any error that follows them.
func (c *lineCutter) add(fragment line) (cut []passage, err error) {
	text, isLast := fragment.text, !fragment.continues
	if !c.inLine {
		text = strings.TrimLeftFunc(text, c.isMargin)
		c.letterless, c.retryAt = 0, 0
	}
	c.inLine = !isLast && (c.inLine || text != "")
	// The sentence rules take quadratic time to look across such a run.
	if c.format == FormatText && c.lacksLetters(text) {
		return nil, c.file.errorAt(fragment.number, "more than %d characters in a row have no letter; remove them, or use --format tokens", MaxWordCharacters)
	}
	c.pending = append(c.pending, text...)
	if isLast {
		c.pending = bytes.TrimRightFunc(c.pending, c.isMargin)
	} else if len(c.pending) < c.retryAt {
		return nil, nil
	}
	for length := c.firstSentence(isLast); length > 0; length = c.firstSentence(isLast) {
		if sentence := bytes.TrimFunc(c.pending[:length], c.isMargin); len(bytes.TrimSpace(sentence)) > 0 {
			cut = append(cut, passage{string(sentence), fragment.number})
		}
		c.pending = c.pending[length:]
	}
	if isLast {
		return cut, nil
	}
	c.retryAt = 2 * len(c.pending) // which keeps a long sentence's cost linear
	return cut, c.checkPending(fragment.number)
}

// isMargin leaves a no-break space to a word that the user has already split.
func (c *lineCutter) isMargin(r rune) bool {
	return isBreakingSpace(r) || c.format == FormatText && unicode.IsSpace(r)
}

// lacksLetters reports whether text makes a run without letters too long. Space that ends a line doesn't count.
func (c *lineCutter) lacksLetters(text string) bool {
	for _, r := range text {
		isLetter := unicode.IsLetter(r)
		if !isLetter {
			c.letterless++
		}
		if c.letterless > MaxWordCharacters && !unicode.IsSpace(r) {
			return true
		}
		if isLetter {
			c.letterless = 0
		}
	}
	return false
}

// firstSentence returns the length of the first pending sentence, or 0 if more text could change it.
func (c *lineCutter) firstSentence(lineEnded bool) int {
	if c.format == FormatText {
		length, _, _ := sentences.SplitFunc(c.pending, lineEnded) // never fails
		return length
	}
	if lineEnded {
		return len(c.pending)
	}
	return 0
}

// checkPending refuses a sentence that is already too long, before the rest of it is read.
func (c *lineCutter) checkPending(line int) error {
	count := -unsettledWords
	for word := range (splitter{}).wordsIn(c.format, string(c.pending[:c.firstSentence(true)])) {
		count++
		if err := c.file.checkLimits(line, count, word); err != nil {
			return err
		}
	}
	return nil
}
