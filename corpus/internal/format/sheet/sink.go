package sheet

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/workbook"
)

// sink saves the rows of a new sheet. Each call gives the same header.
type sink interface {
	add(header []workbook.Column, rows []workbook.Row) error
	close(header []workbook.Column) error
}

type csvSink struct {
	out       io.Writer
	hasHeader bool
}

func (s *csvSink) add(header []workbook.Column, rows []workbook.Row) error {
	var text strings.Builder
	if !s.hasHeader {
		// Without a byte order mark, Excel does not read UTF-8.
		text.WriteString("\ufeff" + csvLine(each(header, func(_ int, column workbook.Column) string { return column.Name })) + "\n")
		s.hasHeader = true
	}
	for _, row := range rows {
		text.WriteString(csvLine(row.Cells) + "\n")
	}
	_, err := io.WriteString(s.out, text.String())
	return err
}

func (s *csvSink) close(header []workbook.Column) error { return s.add(header, nil) }

func csvLine(cells []string) string {
	// A program that cuts at semicolons or tabs must not find a formula inside a word.
	return strings.Join(each(cells, func(_ int, cell string) string { return asCell(cell, ",", strings.ContainsAny(cell, ";\t\r\n")) }), ",")
}

// workbookSink holds the rows until the end, since a workbook starts with what depends on all of them.
type workbookSink struct {
	out      io.Writer
	table    workbook.Table
	isChoice map[string]bool
}

func newWorkbookSink(out io.Writer, name string, choices []string) *workbookSink {
	s := &workbookSink{out: out, table: workbook.Table{Name: name}, isChoice: map[string]bool{}}
	for _, choice := range choices {
		s.offer(choice)
	}
	return s
}

func (s *workbookSink) offer(choice string) {
	if !s.isChoice[choice] {
		s.isChoice[choice], s.table.Choices = true, append(s.table.Choices, choice)
	}
}

func (s *workbookSink) add(header []workbook.Column, rows []workbook.Row) error {
	if len(s.table.Rows)+len(rows) > workbook.MaxRows {
		return fmt.Errorf("a workbook holds %d rows at the most; write CSV instead", workbook.MaxRows)
	}
	for _, row := range rows {
		for i, cell := range row.Cells {
			if workbook.IsTooLong(cell) || header[i].Name == wordName && !workbook.Holds(cell) {
				return fmt.Errorf("%.40q has a control character or is too long for a workbook's cell; correct it, or write CSV instead", cell)
			}
			// Or the cell would keep the text around it.
			row.Cells[i] = strings.Clone(cell)
			if header[i].OffersChoices {
				s.offer(row.Cells[i])
			}
		}
	}
	s.table.Rows = append(s.table.Rows, rows...)
	return nil
}

func (s *workbookSink) close(header []workbook.Column) error {
	if !slices.ContainsFunc(header, func(column workbook.Column) bool { return column.OffersChoices }) {
		s.table.Choices = nil
	}
	s.table.Columns = header
	return s.table.Write(s.out)
}
