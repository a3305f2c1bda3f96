package corpus

import (
	"bufio"
	"encoding/csv"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"
)

const quote = `"`

// Line breaks inside a cell hide from encoding/csv as bytes that UTF-8 never
// has, so that it keeps them as they are and counts positions from the row's start.
var (
	hideBreaks    = strings.NewReplacer("\r", "\xfe", "\n", "\xff")
	restoreBreaks = strings.NewReplacer("\xfe", "\r", "\xff", "\n")
)

// sheetRecords yields a spreadsheet's rows with their fields. A row that has
// line breaks in a quoted cell is one line, numbered as its first.
func sheetRecords(file File, delimiter string, lines iter.Seq2[line, error]) iter.Seq2[line, error] {
	return func(yield func(line, error) bool) {
		cutter := fieldCutter{delimiter: delimiter, buffer: bufio.NewReader(nil)}
		var first line // of a row whose quote is open
		var joined strings.Builder
		for l, err := range lines {
			if err != nil {
				yield(line{}, err)
				return
			}
			isOpen, togglesQuote := joined.Len() > 0, strings.Count(l.text, quote)%2 == 1
			if isOpen {
				if joined.WriteString(l.mark + l.text); joined.Len() > maxRowBytes {
					break
				}
				if !togglesQuote {
					joined.WriteString(l.end)
					continue
				}
				first.text, first.end = joined.String(), l.end
				l = first
				joined.Reset()
			}
			if l.fields, err = cutter.cut(l.text); errors.Is(err, csv.ErrQuote) && togglesQuote && !isOpen {
				first = l
				joined.WriteString(l.text + l.end)
				continue
			}
			if err != nil {
				err = quoteError(file, l.number)
			}
			if !yield(l, err) || err != nil {
				return
			}
		}
		if joined.Len() > 0 {
			yield(line{}, quoteError(file, first.number))
		}
	}
}

func quoteError(file File, line int) error {
	return file.errorAt(line, `a quote opens a cell but does not close it; end the cell with ", and write a quote inside it as ""`)
}

type fieldCutter struct {
	delimiter string
	buffer    *bufio.Reader
}

// cut returns a row's fields as they are written, with the space around their text.
func (c fieldCutter) cut(text string) ([]cell, error) {
	plain := splitFields(text, c.delimiter)
	if !strings.Contains(text, quote) {
		return plain, nil
	}
	// Files that quote nothing have the word " as it is.
	isWord := func(field cell) bool { return field.text == quote }
	if c.delimiter == "\t" && slices.ContainsFunc(plain[:len(plain)-1], isWord) {
		return plain, nil
	}
	fields, err := c.unquote(text, false)
	switch {
	case errors.Is(err, csv.ErrBareQuote): // as in 5", which has one reading
		return c.unquote(text, true)
	case err != nil && strings.Count(text, quote) == 1 && slices.ContainsFunc(plain[:len(plain)-1], isWord):
		return plain, nil
	}
	return fields, err
}

func splitFields(text, delimiter string) []cell {
	fields, offset := make([]cell, 0, strings.Count(text, delimiter)+1), 0
	for field := range strings.SplitSeq(text, delimiter) {
		fields = append(fields, cell{text: field, offset: offset})
		offset += len(field) + len(delimiter)
	}
	return fields
}

func (c fieldCutter) unquote(text string, lazily bool) ([]cell, error) {
	text = strings.TrimRight(text, strings.ReplaceAll(blanks, c.delimiter, ""))
	c.buffer.Reset(strings.NewReader(hideBreaks.Replace(text)))
	reader := csv.NewReader(c.buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(c.delimiter[0]), lazily, c.delimiter != "\t"
	values, err := reader.Read()
	if err != nil {
		return nil, err
	}
	fields, end := make([]cell, len(values)), len(text)
	for i, value := range slices.Backward(values) {
		_, column := reader.FieldPos(i)
		start := min(column-1, end)
		fields[i] = cell{text: restoreBreaks.Replace(value), offset: start, quoting: int32(end - start - len(value))}
		end = max(0, strings.LastIndex(text[:start], c.delimiter))
	}
	return fields, nil
}

// trimmed leaves the space around a field's text outside the cell, or in its quoting.
func (c cell) trimmed() cell {
	text := strings.TrimSpace(c.text)
	if c.quoting > 0 {
		c.quoting += int32(len(c.text) - len(text))
	} else {
		c.offset += len(c.text) - len(strings.TrimLeftFunc(c.text, unicode.IsSpace))
	}
	c.text = text
	return c
}

// field returns the text of a row's field, which a short row leaves blank.
func (l line) field(column int) string {
	if column >= len(l.fields) {
		return ""
	}
	return strings.TrimSpace(l.fields[column].text)
}

func (l line) values() []string {
	values := make([]string, len(l.fields))
	for column := range values {
		values[column] = l.field(column)
	}
	return values
}

func (l line) filledFields() (count int) {
	for column := range l.fields {
		if l.field(column) != "" {
			count++
		}
	}
	return count
}

// isSheetComment tells "# sent_id = 1" from the words # and #tag.
func (l line) isSheetComment() bool {
	return strings.HasPrefix(l.field(0), "# ") && (l.fields[0].quoting == 0 && !l.hasTagField() || l.filledFields() == 1)
}

func (l line) hasTagField() bool {
	return slices.ContainsFunc(l.fields[1:], func(c cell) bool { return isKnownTag(strings.ToUpper(strings.TrimSpace(c.text))) })
}
