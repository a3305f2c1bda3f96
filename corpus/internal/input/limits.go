package input

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Anything longer is a file read in the wrong format, not language.
const (
	MaxSentenceWords  = 5000
	MaxWordCharacters = 10000
)

// These bound what is held before a word or a sentence can be measured.
const (
	megabyte       = 1 << 20
	MaxRowBytes    = 1 * megabyte  // a line of columns, or a spreadsheet's row
	MaxRecordBytes = 16 * megabyte // a line of JSON, which may hold a document
	maxFillerBytes = 16 * megabyte // all that is not words, from one sentence to the next

	// Corpora shrink 3 to 20 times under gzip. Small files may be as repetitive as they like.
	maxExpansion   = 100
	expansionGrace = 4 * megabyte
)

var errExpansion = fmt.Errorf("the gzip data grows over %d times, as no corpus does, and would have to be held in memory; if it is a corpus, unpack it first", maxExpansion)

func (f File) CheckLimits(line, sentenceWords int, word string) error {
	if sentenceWords > MaxSentenceWords {
		return f.ErrorAt(line, "a sentence has more than %d words; end each sentence with a line break in text and JSON, or a blank line in columns and spreadsheets", MaxSentenceWords)
	}
	if len(word) > MaxWordCharacters && utf8.RuneCountInString(word) > MaxWordCharacters {
		return f.ErrorAt(line, "the word that starts %.20q has more than %d characters; split or remove it", word, MaxWordCharacters)
	}
	return nil
}

func (f File) CheckFiller(line, bytes int) error {
	if bytes > maxFillerBytes {
		return f.ErrorAt(line, "more than %d MB of blanks, comments or other columns have come since a sentence began; remove them", maxFillerBytes/megabyte)
	}
	return nil
}

// longLineError blames a word if it can, since that is the limit that users know.
func (f File) longLineError(l Line) error {
	for word := range strings.FieldsFuncSeq(l.Text, func(r rune) bool { return strings.ContainsRune(" \t,;\"", r) }) {
		if err := f.CheckLimits(l.Number, 1, word); err != nil {
			return err
		}
	}
	return f.ErrorAt(l.Number, "the line is longer than %d MB; give a word a line in columns and a sentence a line in JSON, or use --format text for raw text", len(l.Text)/megabyte)
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	count, err := r.Reader.Read(p)
	r.count += int64(count)
	return count, err
}

// expansionGuard stops a gzip bomb, whose sentences may all be within the limits.
type expansionGuard struct{ packed, unpacked *countingReader }

func (g expansionGuard) Read(p []byte) (int, error) {
	if g.unpacked.count > max(expansionGrace, maxExpansion*g.packed.count) {
		return 0, errExpansion
	}
	return g.unpacked.Read(p)
}
