package workbook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// MaxRows is how many rows fit below a header.
const MaxRows = excelize.TotalRows - 1

const (
	choicesSheet = "labels to pick from"
	// spareChoices are the rows below the list in which a person can add more.
	spareChoices = 20
	// spareColumns are within the filter, so that what a person adds there is sorted with its rows.
	spareColumns = 3
	textFormat   = 49 // "@": what is typed stays as it is
	markColour   = "FFE699"
	// The widths of columns, in characters. The margin has room for the filter's button.
	widthMargin, maxWidth = 4, 70
)

// Table is the one sheet of a new workbook.
type Table struct {
	Name    string
	Columns []Column
	Rows    []Row
	Choices []string // for the columns that offer them
}

// Column holds text, unless it is for numbers, which sort as such.
type Column struct {
	Name          string
	IsNumber      bool
	OffersChoices bool
	ShowsMarks    bool // it is coloured in the rows that are marked
}

// Row has a cell for each column.
type Row struct {
	Cells    []string
	IsMarked bool
}

// Holds reports whether a cell can keep a text as it is. XML has no control characters.
func Holds(text string) bool {
	isForbidden := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xfffe || r == 0xffff }
	return !strings.ContainsFunc(text, isForbidden) && !IsTooLong(text)
}

// IsTooLong reports whether a cell would cut a text short.
func IsTooLong(text string) bool {
	return len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars
}

// Write writes the table under a header that stays in sight, and that sorts and filters whole rows.
func (t Table) Write(out io.Writer) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	header, headerErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	text, textErr := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	marked, markedErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{markColour}}})
	err = cmp.Or(headerErr, textErr, markedErr,
		book.SetSheetName(book.GetSheetName(0), t.Name),
		book.SetSheetDimension(t.Name, "A1:"+cellName(len(t.Columns)-1, len(t.Rows))),
		book.AutoFilter(t.Name, "A1:"+cellName(len(t.Columns)-1+spareColumns, len(t.Rows)), nil),
		t.offerChoices(book, text))
	if err != nil {
		return err
	}
	if err := t.writeRows(book, styles{header, text, marked}); err != nil {
		return err
	}
	return book.Write(out)
}

type styles struct{ header, text, marked int }

// cellName counts from 0.
func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1) // within MaxRows, every cell has one
	return name
}

// offerChoices suggests labels and refuses none, since a person may bring a type of their own.
func (t Table) offerChoices(book *excelize.File, textStyle int) error {
	if len(t.Choices) == 0 || len(t.Rows) == 0 {
		return nil
	}
	_, err := book.NewSheet(choicesSheet)
	err = cmp.Or(err, book.SetColStyle(choicesSheet, "A", textStyle), book.SetSheetCol(choicesSheet, "A1", &t.Choices))
	for i, column := range t.Columns {
		if column.OffersChoices {
			list := excelize.NewDataValidation(true)
			list.SetSqref(cellName(i, 1) + ":" + cellName(i, len(t.Rows)))
			list.SetSqrefDropList(fmt.Sprintf("'%s'!$A$1:$A$%d", choicesSheet, len(t.Choices)+spareChoices))
			err = cmp.Or(err, book.AddDataValidation(t.Name, list))
		}
	}
	return err
}

func (t Table) writeRows(book *excelize.File, style styles) error {
	stream, err := book.NewStreamWriter(t.Name)
	if err != nil {
		return err
	}
	err = stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	cells := make([]any, len(t.Columns))
	for i, column := range slices.Backward(t.Columns) { // the file lists the last to be set first
		cells[i] = excelize.Cell{StyleID: style.header, Value: column.Name}
		err = cmp.Or(err, stream.SetColWidth(i+1, i+1, t.width(i)))
		if !column.IsNumber {
			err = cmp.Or(err, stream.SetColStyle(i+1, i+1, style.text))
		}
	}
	err = cmp.Or(err, stream.SetRow("A1", cells))
	for number, row := range t.Rows {
		for i, column := range t.Columns {
			cells[i] = column.cell(row.Cells[i], row.IsMarked, style)
		}
		err = cmp.Or(err, stream.SetRow(cellName(0, number+1), cells))
	}
	return cmp.Or(err, stream.Flush())
}

func (c Column) cell(text string, isMarked bool, style styles) any {
	if number, err := strconv.ParseFloat(text, 64); c.IsNumber && err == nil {
		return number
	}
	switch {
	case text == "":
		return nil
	case isMarked && c.ShowsMarks:
		return excelize.Cell{StyleID: style.marked, Value: text}
	}
	return excelize.Cell{StyleID: style.text, Value: text}
}

func (t Table) width(column int) float64 {
	longest := len(t.Columns[column].Name)
	for _, row := range t.Rows {
		longest = max(longest, utf8.RuneCountInString(row.Cells[column]))
	}
	return float64(min(maxWidth, longest+widthMargin))
}
