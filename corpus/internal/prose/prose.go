// Package prose cuts running text into sentences and their words, without holding a whole line.
package prose

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/split"
)

// unsettledWords is how many words at the end of a fragment may yet join, as "a" and "." do in "a.b".
const unsettledWords = split.MaxKeptCharacters

// Blocks yields each sentence of some lines, which may come in fragments.
func Blocks(file input.File, splitter split.Splitter, fragments iter.Seq2[input.Line, error]) iter.Seq2[format.Block, error] {
	return func(yield func(format.Block, error) bool) {
		c := cutter{file: file, splitter: splitter}
		for fragment, err := range fragments {
			var cut []format.Record
			if err == nil {
				cut, err = c.add(fragment)
			}
			for _, record := range cut {
				if !yield(format.Block{Records: []format.Record{record}, Size: len(record.Text)}, nil) {
					return
				}
			}
			if err != nil {
				yield(format.Block{}, err)
				return
			}
		}
	}
}

// Cut returns the sentences of a text that stands on one line of a file.
func Cut(file input.File, splitter split.Splitter, line int, text string) ([]format.Record, error) {
	c := cutter{file: file, splitter: splitter}
	return c.add(input.Line{Text: text, Number: line})
}

// cutter cuts lines into sentences, as their fragments come.
type cutter struct {
	file     input.File
	splitter split.Splitter
	words    []string // is used again, so that a sentence takes one allocation, of the right size

	midLine    bool   // the last fragment continues
	pastMargin bool   // past the line's leading space
	pending    []byte // text whose sentence may go on in the next fragment
	position   int    // of pending in its line, in code points
	retryAt    int    // the length of pending at which to look at it again
	letterless int    // characters since the last letter
	filler     int    // bytes of blank fragments since the last sentence
}

// add returns the sentences that a fragment completes, and any error that follows them.
func (c *cutter) add(fragment input.Line) (cut []format.Record, err error) {
	if err := c.take(fragment); err != nil {
		return nil, err
	}
	isLast := !fragment.Continues
	if isLast {
		c.pending = bytes.TrimRightFunc(c.pending, c.isMargin)
	} else if len(c.pending) < c.retryAt || c.letterless > input.MaxWordCharacters {
		return nil, nil
	}
	text, start := string(c.pending), 0
	for end := range c.splitter.Ends(text, isLast) {
		sentence := c.skipMargin(strings.Clone(text[start:end])) // so that a sentence doesn't hold its whole line
		record := format.Record{Line: fragment.Number, Text: strings.TrimRightFunc(sentence, c.isMargin), Start: c.position}
		if err := c.split(&record, 0); err != nil {
			return cut, err
		}
		if len(record.Words) > 0 && strings.TrimSpace(sentence) != "" {
			cut, c.filler = append(cut, record), 0
		}
		start, c.position = end, c.position+utf8.RuneCountInString(sentence)
	}
	c.pending = append(c.pending[:0], text[start:]...)
	if isLast {
		return cut, nil
	}
	c.retryAt = 2 * len(c.pending) // which keeps a long sentence's cost linear
	return cut, c.checkPending(fragment.Number)
}

// take appends a fragment to the pending text.
func (c *cutter) take(fragment input.Line) error {
	if !c.midLine {
		c.position, c.pastMargin, c.letterless, c.retryAt = utf8.RuneCountInString(fragment.Mark), false, 0, 0
	}
	text := fragment.Text
	if !c.pastMargin {
		text = c.skipMargin(text)
	}
	c.midLine, c.pastMargin = fragment.Continues, c.pastMargin || text != ""
	if fragment.IsBlank() {
		c.filler += fragment.Size()
	}
	// Unicode's sentence rules take quadratic time to look across such a run.
	if !c.splitter.AtSpacesOnly && c.lacksLetters(text) {
		return c.file.ErrorAt(fragment.Number, "more than %d characters in a row have no letter; remove them, or use --format tokens", input.MaxWordCharacters)
	}
	c.pending = append(c.pending, text...)
	return c.file.CheckFiller(fragment.Number, c.filler)
}

func (c *cutter) skipMargin(text string) string {
	rest := strings.TrimLeftFunc(text, c.isMargin)
	c.position += utf8.RuneCountInString(text[:len(text)-len(rest)])
	return rest
}

// isMargin leaves a no-break space to a word that the user has already split.
func (c *cutter) isMargin(r rune) bool {
	return split.IsBreakingSpace(r) || !c.splitter.AtSpacesOnly && unicode.IsSpace(r)
}

// lacksLetters reports whether text makes a run without letters too long. Space that ends a line doesn't count.
func (c *cutter) lacksLetters(text string) bool {
	if !c.midLine && c.letterless+len(text) <= input.MaxWordCharacters {
		return false
	}
	for _, r := range text {
		isLetter := unicode.IsLetter(r)
		if !isLetter {
			c.letterless++
		}
		if c.letterless > input.MaxWordCharacters && !unicode.IsSpace(r) {
			return true
		}
		if isLetter {
			c.letterless = 0
		}
	}
	return false
}

// split gives a sentence its words, which may exceed the limit by some spare ones.
func (c *cutter) split(record *format.Record, spare int) error {
	record.Words = c.words[:0]
	for token := range c.splitter.Tokens(record.Text) {
		record.Add(token, c.splitter.Expand(token))
		if err := c.file.CheckLimits(record.Line, len(record.Words)-spare, token); err != nil {
			return err
		}
	}
	c.words, record.Words = record.Words, slices.Clone(record.Words)
	return nil
}

// checkPending refuses a sentence that is already too long, before the rest of it is read.
func (c *cutter) checkPending(line int) error {
	text := string(c.pending)
	for end := range c.splitter.Ends(text, true) {
		text = text[:end]
		break
	}
	record := format.Record{Line: line, Text: text}
	if err := c.split(&record, unsettledWords); err != nil {
		return err
	}
	return c.file.CheckFiller(line, len(text)-len(strings.Join(record.Words, "")))
}
