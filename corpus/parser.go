package corpus

import (
	"io"
	"iter"
	"math"
	"strings"

	"golang.org/x/text/encoding"
)

// fragmentBytes is how much of a line is decoded at a time.
const fragmentBytes = 1 << 18

// sizes bound what a parser holds. A part ends with the sentence that fills it.
type sizes struct{ partSentences, partBytes, fragmentBytes int }

func (s sizes) isFull(sentences, bytes int) bool {
	return sentences >= s.partSentences || bytes >= s.partBytes
}

// parser cuts a document into parts. A file that is read whole is one part.
type parser struct {
	*document
	sizes  sizes
	format string
	table  *table // nil for plain text
}

// newParser checks that a file is text, and settles its format and columns.
func newParser(file File, charset encoding.Encoding, bytes func() io.Reader, sizes sizes, needsTags bool) (*parser, error) {
	doc := &document{file: file, bytes: bytes, charset: charset, fragmentBytes: sizes.fragmentBytes}
	if err := doc.inspect(); err != nil {
		return nil, err
	}
	sample, err := doc.sample()
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 {
		return nil, emptyError(file)
	}
	p := &parser{document: doc, sizes: sizes, format: file.Format}
	if p.format == "" {
		if p.format, err = inferFormat(file, sample, needsTags); err != nil {
			return nil, err
		}
	}
	switch p.format {
	case FormatCoNLLU:
		p.table, err = newCoNLLUTable(file)
	case FormatColumns:
		p.table, err = newColumnsTable(file, sample)
	case FormatText, FormatTokens:
		if needsTags {
			err = file.errorAt(sample[0].number, "this is plain text, without tags; give a word and its tag on each line (if the file has that, use --format columns)")
		}
	default:
		err = file.errorf("unknown --format %q; use conllu, columns, text or tokens", p.format)
	}
	return p, err
}

func emptyError(file File) error {
	return file.errorAt(1, "the file is empty of words; give one with at least one sentence")
}

// parts yields at least one part, or an error.
func (p *parser) parts() iter.Seq2[*Corpus, error] {
	if p.table != nil {
		return p.tableParts
	}
	return p.plainParts
}

func (p *parser) firstPart() *Corpus {
	return &Corpus{File: p.file, format: p.format, style: p.style, table: p.table}
}

// nextPart must be called before the part is yielded, since its receiver may change it.
func (p *parser) nextPart(previous *Corpus) *Corpus {
	next := p.firstPart()
	next.style.mark, next.sentencesBefore = "", previous.sentencesBefore+len(previous.Sentences)
	return next
}

func (p *parser) tableParts(yield func(*Corpus, error) bool) {
	part, rows := p.firstPart(), rowReader{table: p.table}
	var text strings.Builder
	for line, err := range p.lines(math.MaxInt) {
		if err == nil && rows.betweenSentences() && p.sizes.isFull(len(rows.sentences), text.Len()) {
			full := part.withRows(text.String(), rows.sentences)
			if part = p.nextPart(full); !yield(full, nil) {
				return
			}
			rows.sentences = nil
			text.Reset()
		}
		if err == nil {
			text.WriteString(line.mark)
			line.offset = text.Len()
			text.WriteString(line.text)
			text.WriteString(line.end)
			err = rows.read(line)
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
	yield(part.withRows(text.String(), rows.sentences), nil)
}

func (c *Corpus) withRows(text string, sentences [][]row) *Corpus {
	c.text, c.rows = text, sentences
	for _, rows := range sentences {
		words := make([]string, len(rows))
		for i, row := range rows {
			words[i] = row.cells[c.table.wordColumn].text
		}
		c.Sentences = append(c.Sentences, Sentence{Words: words, Line: rows[0].line})
	}
	return c
}

func (p *parser) plainParts(yield func(*Corpus, error) bool) {
	part, size := p.firstPart(), 0
	for passage, err := range p.passages() {
		if err == nil && p.sizes.isFull(len(part.Sentences), size) {
			full := part
			if part, size = p.nextPart(full), 0; !yield(full, nil) {
				return
			}
		}
		if err == nil {
			part.passages, size = append(part.passages, passage), size+len(passage.text)
			err = part.addSentence(passage, splitter{})
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
	yield(part, nil)
}
