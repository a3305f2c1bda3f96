package corpus_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
)

const firstSheet = "xl/worksheets/sheet1.xml"

type sheetOf struct {
	name string
	rows [][]string
}

func workbookOf(t rapid.TB, sheets ...sheetOf) string {
	book := excelize.NewFile()
	for _, sheet := range sheets {
		_, err := book.NewSheet(sheet.name)
		check(t, err)
		for i, row := range sheet.rows {
			check(t, book.SetSheetRow(sheet.name, fmt.Sprint("A", i+1), &row))
		}
		check(t, book.SetSheetVisible(sheet.name, sheet.name != "hidden"))
	}
	saved, err := book.WriteToBuffer()
	check(t, err)
	return saved.String()
}

// withoutApostrophes undoes what keeps a cell of CSV from being a formula.
func withoutApostrophes(rows [][]string) [][]string {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.TrimPrefix(cell, "'")
		}
	}
	return rows
}

func openWorkbook(t *testing.T, content string) *excelize.File {
	book, err := excelize.OpenReader(strings.NewReader(content))
	check(t, err)
	return book
}

func partOf(t rapid.TB, book, name string) string {
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	check(t, err)
	part, err := archive.Open(name)
	check(t, err)
	content, err := io.ReadAll(part)
	check(t, err)
	return string(content)
}

// withParts copies a workbook but for one part, which add writes.
func withParts(t rapid.TB, book, name string, add func(*zip.Writer)) string {
	archive, err := zip.NewReader(strings.NewReader(book), int64(len(book)))
	check(t, err)
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, part := range archive.File {
		if part.Name != name {
			check(t, writer.Copy(part))
		}
	}
	add(writer)
	check(t, writer.Close())
	return out.String()
}

func withSheet(t rapid.TB, book, content string) string {
	return withParts(t, book, firstSheet, func(writer *zip.Writer) {
		part, err := writer.CreateHeader(&zip.FileHeader{Name: firstSheet})
		check(t, err)
		_, err = io.WriteString(part, content)
		check(t, err)
	})
}

func TestAWorkbookHasTextCellsAListOfLabelsAndColour(t *testing.T) {
	const words = "Eva 40.000 007 1/2 TRUE =1+1 1e5 12345678901234567890 '=x _x0041_ <b>& -"
	var out strings.Builder
	writer, err := corpus.NewWriter(&out, corpus.FormatWorkbook, corpus.NER)
	check(t, err)
	writer.Labels = []string{"O", "B-LOC"}
	check(t, writer.WriteGuesses(guess(words, "B-PER"+strings.Repeat(" O", 11))))
	check(t, writer.Close())
	equal(t, readWords(t, out.String(), corpus.File{}).Sentences[0].Words, strings.Fields(words))

	book := openWorkbook(t, out.String())
	for i := range strings.Fields(words) {
		cell := fmt.Sprint("C", i+2)
		kind, _ := book.GetCellType("words", cell)
		formula, _ := book.GetCellFormula("words", cell)
		id, _ := book.GetCellStyle("words", cell)
		style, err := book.GetStyle(id)
		check(t, err)
		equal(t, fmt.Sprint(kind, formula, style.NumFmt, len(style.Fill.Color) > 0), fmt.Sprint(excelize.CellTypeInlineString, "", 49, i == 0))
	}
	lists, err := book.GetDataValidations("words")
	check(t, err)
	equal(t, fmt.Sprint(len(lists), lists[0].Sqref, lists[0].ShowErrorMessage), "1D2:D13false")
	choices, err := book.GetCols(strings.Split(lists[0].Formula1, "'")[1])
	check(t, err)
	equal(t, choices, [][]string{{"O", "B-LOC", "B-PER"}})

	writer, _ = corpus.NewWriter(io.Discard, corpus.FormatWorkbook, corpus.NER)
	wantError(t, writer.Write(guess("a\x01b", "O")), "control character")
}

func TestAWorkbookReadsAsItsExportDoes(t *testing.T) {
	for _, name := range []string{"empty rows", "ids", "no header", "Kaggle", "titles", "pandas index", "tag first", "header in any tongue"} {
		c, err := corpus.ReadLabeled(inMemory(workbookOf(t, sheetOf{"Sheet1", cellsOf(t, exports[name])})), corpus.NER)
		check(t, err)
		equal(t, summary(c), cleanSummary)
	}
	text := workbookOf(t, sheetOf{"Sheet1", [][]string{{"text"}, {"- Eva came home\nSo did I"}, {"We sat down"}}})
	c := readWords(t, text, corpus.File{})
	equal(t, fmt.Sprint(summary(c), c.Sentences[2].Line), "-|Eva|came|home ¶ So|did|I ¶ We|sat|down3")
}

func TestOnlyOneSheetMayHoldWords(t *testing.T) {
	words, notes := cellsOf(t, idSheet), sheetOf{"Sheet1", [][]string{{"Ask Jo about these."}}}
	c, err := corpus.ReadLabeled(inMemory(workbookOf(t, notes, sheetOf{"hidden", words[:2]}, sheetOf{"news", words})), corpus.NER)
	check(t, err)
	equal(t, summary(c), cleanSummary)
	_, err = corpus.ReadWords(inMemory(workbookOf(t, sheetOf{"Jo", words}, sheetOf{"Al", words})))
	wantError(t, err, `in: the sheets "Jo" and "Al"`)
}

func TestBadWorkbooksAreRefused(t *testing.T) {
	book := selected(t, corpus.FormatWorkbook, guess("Eva vino", "B-PER O"))
	sheet := partOf(t, book, firstSheet)
	stated := func(size uint64) string {
		return withParts(t, book, firstSheet, func(writer *zip.Writer) {
			part, err := writer.CreateRaw(&zip.FileHeader{Name: firstSheet, CompressedSize64: uint64(len(sheet)), UncompressedSize64: size})
			check(t, err)
			_, err = io.WriteString(part, sheet)
			check(t, err)
		})
	}
	farCells := strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 1000)
	blank := cellsOf(t, idSheet)
	blank[1][2], blank[3][2] = "B-PER\n", ""
	for name, test := range map[string]struct{ content, cause string }{
		"gigabytes":         {stated(5 << 30), "unpacks to over"},
		"more than it says": {stated(10), "damaged"},
		"far cells":         {withSheet(t, book, "<worksheet><sheetData>"+farCells+"</sheetData></worksheet>"), "unpacks to over"},
		"a changed byte":    {strings.Replace(withSheet(t, book, sheet), "B-PER", "B-LOC", 1), "damaged"},
		"a cut sheet":       {withSheet(t, book, sheet[:strings.Index(sheet, `<row r="3"`)]), "damaged"},
		"cut short":         {book[:len(book)/2], "cut short"},
		"another archive":   {withParts(t, book, "xl/workbook.xml", func(*zip.Writer) {}), "unpack it"},
		"gzipped":           {gzipped(t, book), "unpack it"},
		"empty":             {workbookOf(t), "empty"},
		"a blank tag":       {workbookOf(t, sheetOf{"Sheet1", blank}), "in:4: "},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := corpus.ReadLabeled(inMemory(test.content), corpus.NER)
			wantError(t, err, "in:", test.cause)
		})
	}
}
