package corpus

import (
	"iter"
	"slices"
	"strings"
)

// fragmentBytes is how much of a line is decoded at a time.
const fragmentBytes = 1 << 18

// sizes bound what a parser holds. A part ends with the sentence that fills it.
type sizes struct{ partSentences, partBytes, fragmentBytes int }

func (s sizes) isFull(sentences, bytes int) bool {
	return sentences >= s.partSentences || bytes >= s.partBytes
}

// layout is where a file has its words and tags. Plain text has neither a table nor keys.
type layout struct {
	format    string
	table     *table    // for a word a line
	keys      *jsonKeys // for JSON Lines
	textSheet *sheet    // for a spreadsheet with raw text in its cells
}

func (l layout) isRawText() bool {
	return l.format == FormatText || l.textSheet != nil || l.keys != nil && l.keys.holdsText
}

// parser cuts a document into parts. A file that is read whole is one part.
type parser struct {
	*document
	layout
	splitter splitter
}

// newParser settles a document's format and columns.
func newParser(doc *document, needsTags bool) (*parser, error) {
	if err := doc.inspect(); err != nil {
		return nil, err
	}
	file := doc.file
	start, err := doc.sample()
	if err != nil {
		return nil, err
	}
	p := &parser{document: doc, layout: layout{format: file.Format}, splitter: file.Splitting.splitter()}
	if p.format == "" {
		if p.format, err = inferFormat(file, start, needsTags); err != nil {
			return nil, err
		}
	}
	switch p.format {
	case FormatCoNLLU:
		p.table, err = newCoNLLUTable(file)
	case FormatColumns:
		p.table, err = newColumnsTable(file, start.lines)
	case FormatCSV:
		p.table, p.textSheet, err = newSheetLayout(file, start.head, needsTags)
	case FormatJSONL:
		p.keys, err = newJSONKeys(doc, needsTags)
	case FormatText, FormatTokens:
		if needsTags {
			err = file.errorAt(start.firstLine(), "this is plain text, without tags; give a word and its tag on each line (if the file has that, use --format columns)")
		}
	default:
		err = file.errorf("unknown --format %q; use conllu, columns, csv, jsonl, text or tokens", p.format)
	}
	return p, err
}

func emptyError(file File) error {
	return file.errorAt(1, "the file is empty of words; give one with at least one sentence")
}

// parts yields at least one part, or an error.
func (p *parser) parts() iter.Seq2[*Corpus, error] {
	switch {
	case p.table != nil:
		return p.tableParts
	case p.keys != nil:
		return p.jsonParts
	}
	return p.plainParts
}

func (p *parser) firstPart() *Corpus {
	return &Corpus{File: p.file, layout: p.layout, style: p.style}
}

// nextPart must be called before the part is yielded, since its receiver may change it.
func (p *parser) nextPart(previous *Corpus) *Corpus {
	next := p.firstPart()
	next.style.mark, next.sentencesBefore = "", previous.sentencesBefore+len(previous.Sentences)
	return next
}

// appendTo adds a line to the text of a part, and returns the line with its offset there.
func (l line) appendTo(text *strings.Builder) line {
	text.WriteString(l.mark)
	l.offset = text.Len()
	text.WriteString(l.text)
	text.WriteString(l.end)
	return l
}

func (p *parser) tableParts(yield func(*Corpus, error) bool) {
	part, rows, lines := p.firstPart(), rowReader{table: p.table}, p.wholeLines(maxRowBytes)
	if p.table.sheet != nil {
		lines = sheetRecords(p.file, p.table.sheet.delimiter, lines)
	}
	var text strings.Builder
	for line, err := range lines {
		if err == nil && rows.mayEndBefore(line) && p.sizes.isFull(len(rows.sentences), text.Len()) {
			full := part.withRows(text.String(), &rows)
			if part = p.nextPart(full); !yield(full, nil) {
				return
			}
			text.Reset()
		}
		if err == nil {
			err = rows.read(line.appendTo(&text))
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
	yield(part.withRows(text.String(), &rows), nil)
}

// withRows takes what a reader has gathered.
func (c *Corpus) withRows(text string, r *rowReader) *Corpus {
	c.text, c.rows, c.wordlessRows = text, r.sentences, r.wordlessRows
	r.sentences, r.wordlessRows = nil, nil
	for _, rows := range c.rows {
		words := make([]string, len(rows))
		for i, row := range rows {
			words[i] = row.cells[c.table.wordColumn].text
		}
		c.Sentences = append(c.Sentences, Sentence{Words: words, Line: rows[0].line})
	}
	return c
}

func (p *parser) plainParts(yield func(*Corpus, error) bool) {
	part, size, passages := p.firstPart(), 0, p.linePassages
	if p.textSheet != nil {
		passages = p.cellPassages
	}
	for passage, err := range passages {
		if err == nil && p.sizes.isFull(len(part.Sentences), size) {
			full := part
			if part, size = p.nextPart(full), 0; !yield(full, nil) {
				return
			}
		}
		if err == nil {
			size += len(passage.text)
			err = part.addPassage(passage, p.splitter)
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
	yield(part, nil)
}

func (c *Corpus) addPassage(p passage, s splitter) error {
	var buffer [64]string // so that most sentences take one allocation, of the right size
	words := buffer[:0]
	for word := range s.wordsIn(c.format, p.text) {
		words = append(words, word)
		if len(words) > MaxSentenceWords || len(word) > MaxWordCharacters {
			if err := c.File.checkLimits(p.line, len(words), word); err != nil {
				return err
			}
		}
	}
	c.passages, c.Sentences = append(c.passages, p), append(c.Sentences, Sentence{Words: slices.Clone(words), Line: p.line})
	return nil
}
