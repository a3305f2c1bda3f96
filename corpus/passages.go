package corpus

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// unsettledWords is how many words at the end of a fragment may yet join, as "a" and "." do in "a.b".
const unsettledWords = maxKeptCharacters

// passage is a sentence of plain text as it stands in the file.
type passage struct {
	text  string
	line  int
	start int // in code points, from the start of its line, cell or JSON string
}

// offsets returns where each of its words starts and ends, or nil if they are not its words.
func (p passage) offsets(words []string) [][2]int {
	offsets := make([][2]int, len(words))
	rest, position := p.text, p.start
	for i, word := range words {
		gap, after, found := strings.Cut(rest, word)
		if !found {
			return nil
		}
		start := position + utf8.RuneCountInString(gap)
		rest, position = after, start+utf8.RuneCountInString(word)
		offsets[i] = [2]int{start, position}
	}
	return offsets
}

func (p *parser) newCutter() *lineCutter {
	return &lineCutter{file: p.file, format: p.format, splitter: p.splitter}
}

// linePassages yields the sentences of plain text, without holding a whole line.
func (p *parser) linePassages(yield func(passage, error) bool) {
	cutter := p.newCutter()
	for fragment, err := range p.fragments() {
		if !cutter.yieldFrom(fragment, err, yield) {
			return
		}
	}
}

// lineCutter cuts lines of plain text into sentences, as their fragments come.
type lineCutter struct {
	file     File
	format   string
	splitter splitter

	midLine    bool   // the last fragment continues
	pastMargin bool   // past the line's leading space
	pending    []byte // text whose sentence may go on in the next fragment
	position   int    // of pending in its line, in code points
	retryAt    int    // the length of pending at which to look at it again
	letterless int    // characters since the last letter
	filler     int    // bytes of blank fragments since the last sentence
}

// yieldFrom yields a fragment's sentences or its error, and reports whether to go on.
func (c *lineCutter) yieldFrom(fragment line, err error, yield func(passage, error) bool) bool {
	var cut []passage
	if err == nil {
		cut, err = c.add(fragment)
	}
	for _, passage := range cut {
		if !yield(passage, nil) {
			return false
		}
	}
	if err != nil {
		yield(passage{}, err)
	}
	return err == nil
}

// add returns the sentences that a fragment completes, and any error that follows them.
func (c *lineCutter) add(fragment line) (cut []passage, err error) {
	if err := c.take(fragment); err != nil {
		return nil, err
	}
	isLast := !fragment.continues
	if isLast {
		c.pending = bytes.TrimRightFunc(c.pending, c.isMargin)
	} else if len(c.pending) < c.retryAt || c.letterless > MaxWordCharacters {
		return nil, nil
	}
	buffer := c.pending[:0]
	for length := c.firstSentence(isLast); length > 0; length = c.firstSentence(isLast) {
		sentence := c.skipMargin(string(c.pending[:length]))
		if strings.TrimSpace(sentence) != "" {
			cut, c.filler = append(cut, passage{strings.TrimRightFunc(sentence, c.isMargin), fragment.number, c.position}), 0
		}
		c.pending, c.position = c.pending[length:], c.position+utf8.RuneCountInString(sentence)
	}
	if c.pending = append(buffer, c.pending...); isLast {
		return cut, nil
	}
	c.retryAt = 2 * len(c.pending) // which keeps a long sentence's cost linear
	return cut, c.checkPending(fragment.number)
}

// take appends a fragment to the pending text.
func (c *lineCutter) take(fragment line) error {
	if !c.midLine {
		c.position, c.pastMargin, c.letterless, c.retryAt = utf8.RuneCountInString(fragment.mark), false, 0, 0
	}
	text := fragment.text
	if !c.pastMargin {
		text = c.skipMargin(text)
	}
	c.midLine, c.pastMargin = fragment.continues, c.pastMargin || text != ""
	if fragment.isBlank() {
		c.filler += fragment.size()
	}
	// The sentence rules take quadratic time to look across such a run.
	if c.format != FormatTokens && c.lacksLetters(text) {
		return c.file.errorAt(fragment.number, "more than %d characters in a row have no letter; remove them, or use --format tokens", MaxWordCharacters)
	}
	c.pending = append(c.pending, text...)
	return c.file.checkFiller(fragment.number, c.filler)
}

func (c *lineCutter) skipMargin(text string) string {
	rest := strings.TrimLeftFunc(text, c.isMargin)
	c.position += utf8.RuneCountInString(text[:len(text)-len(rest)])
	return rest
}

// isMargin leaves a no-break space to a word that the user has already split.
func (c *lineCutter) isMargin(r rune) bool {
	return isBreakingSpace(r) || c.format != FormatTokens && unicode.IsSpace(r)
}

// lacksLetters reports whether text makes a run without letters too long. Space that ends a line doesn't count.
func (c *lineCutter) lacksLetters(text string) bool {
	if !c.midLine && c.letterless+len(text) <= MaxWordCharacters {
		return false
	}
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
func (c *lineCutter) firstSentence(lineEnded bool) (length int) {
	for c.format != FormatTokens && length < len(c.pending) {
		more, _, _ := sentences.SplitFunc(c.pending[length:], lineEnded) // never fails
		if more == 0 {
			return 0
		}
		if length += more; !c.splitter.endsInAbbreviation(c.pending[:length]) {
			return length
		}
	}
	if lineEnded {
		return len(c.pending)
	}
	return 0
}

// checkPending refuses a sentence that is already too long, before the rest of it is read.
func (c *lineCutter) checkPending(line int) error {
	text := string(c.pending[:c.firstSentence(true)])
	count, filler := -unsettledWords, len(text)
	for word := range c.splitter.wordsIn(c.format, text) {
		count, filler = count+1, filler-len(word)
		if err := c.file.checkLimits(line, count, word); err != nil {
			return err
		}
	}
	return c.file.checkFiller(line, filler)
}
