// Package workbook turns an .xlsx file into rows of text, and rows into an .xlsx file. It knows nothing of corpora.
package workbook

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is held in memory. Real ones shrink 10 to 40 times, and small ones may be as repetitive as they like.
const (
	megabyte       = 1 << 20
	maxBytes       = 512 * megabyte
	maxExpansion   = 100
	expansionGrace = 16 * megabyte
	// cellBytes is what a cell costs besides its text.
	cellBytes = 16
)

var (
	errNoWorkbook = errors.New("this is an archive, or a document that is no .xlsx workbook; unpack it, or save it as .xlsx")
	errTooLarge   = fmt.Errorf("the workbook unpacks to over %d times its size or %d MB, and would have to be held in memory; save its sheet as CSV", maxExpansion, maxBytes/megabyte)
)

// Sheet has each cell as it is shown. Its rows are equally long, but for the empty ones.
type Sheet struct {
	Name string
	Rows [][]string
}

// Read returns the visible sheets that hold anything, but for the list of choices that Write adds.
func Read(ctx context.Context, data *io.SectionReader) (sheets []Sheet, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library trusts a file more than a damaged one deserves
			err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	if data.Size() > maxBytes {
		return nil, errTooLarge
	}
	saved := make([]byte, data.Size())
	if _, err := data.ReadAt(saved, 0); err != nil {
		return nil, err
	}
	room := min(maxBytes, max(expansionGrace, maxExpansion*data.Size()))
	if err := checkArchive(saved, room); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(saved))
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { _ = book.Close() }() // it was only read
	for _, name := range book.GetSheetList() {
		if isVisible, _ := book.GetSheetVisible(name); !isVisible || name == choicesSheet {
			continue
		}
		rows, err := readRows(ctx, book, name, &room)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			sheets = append(sheets, Sheet{name, rows})
		}
	}
	return sheets, nil
}

func damaged(cause error) error {
	return fmt.Errorf("a damaged workbook (%w); open it in a spreadsheet program, and save it again", cause)
}

// checkArchive goes by the stated sizes, which archive/zip holds each part to.
func checkArchive(saved []byte, room int64) error {
	archive, err := zip.NewReader(bytes.NewReader(saved), int64(len(saved)))
	if err != nil {
		return fmt.Errorf("a workbook or an archive that is cut short or damaged (%w); save or copy it again", err)
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.EqualFold(part.Name, "xl/workbook.xml") }) {
		return errNoWorkbook
	}
	for _, part := range archive.File {
		if part.UncompressedSize64 > uint64(room) {
			return errTooLarge
		}
		room -= int64(part.UncompressedSize64)
	}
	for _, part := range archive.File {
		if err := checkPart(part); err != nil {
			return damaged(err)
		}
	}
	return nil
}

// checkPart finds the damage at which excelize would end a sheet without a word: a wrong checksum, or broken XML.
func checkPart(part *zip.File) error {
	unpacked, err := part.Open()
	if err != nil {
		return err
	}
	if !strings.HasPrefix(part.Name, "xl/worksheets/") || !strings.HasSuffix(part.Name, ".xml") {
		_, err := io.Copy(io.Discard, unpacked)
		return err
	}
	for decoder := xml.NewDecoder(unpacked); err == nil; {
		_, err = decoder.Token()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readRows takes what it holds out of room: a few bytes can name a far cell, or repeat a long text.
func readRows(ctx context.Context, book *excelize.File, sheet string, room *int64) (rows [][]string, err error) {
	source, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { _ = source.Close() }() // it was only read
	width, filled := 0, 0
	for number := 0; source.Next(); number++ {
		cells, err := source.Columns()
		if err != nil {
			return nil, damaged(err)
		}
		if len(cells) == 0 {
			continue
		}
		rows = append(append(rows, make([][]string, number-len(rows))...), cells)
		width, filled = max(width, len(cells)), filled+1
		for _, cell := range cells {
			*room -= int64(len(cell))
		}
		if int64(width*filled*cellBytes) > *room {
			return nil, errTooLarge
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if err := source.Error(); err != nil {
		return nil, damaged(err)
	}
	*room -= int64(width * filled * cellBytes)
	for i, cells := range rows {
		if cells != nil {
			rows[i] = append(cells, make([]string, width-len(cells))...)
		}
	}
	return rows, nil
}
