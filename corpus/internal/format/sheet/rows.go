package sheet

import (
	"iter"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

const quote = `"`

// row is a line with its cells, untrimmed. One that has line breaks in a quoted cell is numbered as its first line.
type row struct {
	input.Line
	cells []input.Cell
}

// rowsOf joins lines into rows. A row whose quote is not closed comes with an error.
func rowsOf(file input.File, delimiter string, lines iter.Seq2[input.Line, error]) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var first input.Line // of a row whose quote is open
		var joined strings.Builder
		for line, err := range lines {
			if err != nil {
				yield(row{}, err)
				return
			}
			isOpen, togglesQuote := joined.Len() > 0, strings.Count(line.Text, quote)%2 == 1
			if isOpen && !togglesQuote {
				joined.WriteString(line.Mark + line.Text + line.End)
				if joined.Len() > input.MaxRowBytes {
					break
				}
				continue
			}
			if isOpen {
				first.Text, first.End = joined.String()+line.Mark+line.Text, line.End
				line, joined = first, strings.Builder{}
			}
			cells, isClosed := cut(line.Text, delimiter)
			if !isClosed && togglesQuote && !isOpen {
				first = line
				joined.WriteString(line.Text + line.End)
				continue
			}
			if !isClosed {
				err = quoteError(file, line)
			}
			if !yield(row{line, cells}, err) || err != nil {
				return
			}
		}
		if joined.Len() > 0 {
			yield(row{Line: first}, quoteError(file, first))
		}
	}
}

func quoteError(file input.File, line input.Line) error {
	return file.ErrorAt(line.Number, `a quote opens a cell but does not close it; end the cell with ", and write a quote inside it as ""`)
}

// cut returns a row's cells. If its quotes don't pair up, it cuts at every delimiter.
// encoding/csv can't do this: it changes line breaks, and does not say where a cell ends.
func cut(text, delimiter string) (cells []input.Cell, isClosed bool) {
	plain, _ := cutAt(text, delimiter, false)
	if !strings.Contains(text, quote) {
		return plain, true
	}
	// Files that quote nothing have the word " as it is.
	hasQuoteWord := slices.ContainsFunc(plain[:len(plain)-1], func(cell input.Cell) bool { return cell.Text == quote })
	if hasQuoteWord && (delimiter == "\t" || strings.Count(text, quote) == 1) {
		return plain, true
	}
	if cells, isClosed := cutAt(text, delimiter, true); isClosed {
		return cells, true
	}
	return plain, false
}

func cutAt(text, delimiter string, unquotes bool) (cells []input.Cell, isClosed bool) {
	for start := 0; start <= len(text); start += len(delimiter) {
		value, _, _ := strings.Cut(text[start:], delimiter)
		cell := input.Cell{Text: value, Start: start, End: start + len(value)}
		if opened := strings.TrimLeft(value, " "); unquotes && strings.HasPrefix(opened, quote) {
			cell.Start += len(value) - len(opened)
			length := quotedLength(text[cell.Start:])
			cell.End = cell.Start + length
			margin, _, _ := strings.Cut(text[cell.End:], delimiter)
			if length == 0 || strings.TrimSpace(margin) != "" {
				return nil, false
			}
			cell.Text = strings.ReplaceAll(text[cell.Start+1:cell.End-1], quote+quote, quote)
			value = text[start : cell.End+len(margin)]
		}
		cells, start = append(cells, cell), start+len(value)
	}
	return cells, true
}

// quotedLength measures the quoted cell that text starts with. It is 0 if that is not closed.
func quotedLength(text string) int {
	for at := 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote+quote) {
			at++
		} else if text[at] == quote[0] {
			return at + 1
		}
	}
	return 0
}

func isQuoted(cell input.Cell) bool { return cell.End-cell.Start >= len(cell.Text)+2*len(quote) }

// value returns the text of a cell, which a short row leaves blank.
func (r row) value(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[column].Text)
}

func (r row) values() []string {
	values := make([]string, len(r.cells))
	for column := range values {
		values[column] = r.value(column)
	}
	return values
}

func (r row) filled() int {
	return len(slices.DeleteFunc(r.values(), func(value string) bool { return value == "" }))
}

// isComment tells "# sent_id = 1" from the words # and #tag.
func (r row) isComment() bool {
	return table.IsComment(r.value(0)) && (!isQuoted(r.cells[0]) && !r.hasTag() || r.filled() == 1 || r.value(0)[1] == '#')
}

func (r row) hasTag() bool { return slices.ContainsFunc(r.values()[1:], isTag) }

func isTag(value string) bool { return tagging.IsKnown(strings.ToUpper(value)) }
