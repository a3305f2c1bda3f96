package sheet

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
	"github.com/polyview/polyview/corpus/internal/workbook"
)

// Workbook is an .xlsx file. It reads as the export of its sheet does.
var Workbook = format.Format{Name: "xlsx", Recognize: recognizeWorkbook, Read: readWorkbook, Encode: encodeWorkbook, Tasks: tagging.Tasks}

func recognizeWorkbook(source format.Source) (format.Evidence, error) {
	return format.Declared.If(source.IsZip), nil
}

// export is a workbook's sheet as CSV, with a Line for each row, whatever line breaks its cells have.
type export struct {
	name  string
	lines []input.Line
	grid  grid
}

func readWorkbook(source format.Source) (format.Layout, error) {
	switch {
	case !source.IsZip:
		return format.Layout{}, source.File.Errorf("this is not a workbook; leave out --format")
	case source.Gzipped:
		return format.Layout{}, source.File.Errorf("a workbook can't be read while it is gzipped; unpack it")
	}
	data, err := source.Bytes()
	if err != nil {
		return format.Layout{}, err
	}
	sheets, err := workbook.Read(source.Context, data)
	if err != nil {
		return format.Layout{}, source.File.Errorf("%w", err)
	}
	chosen, err := chooseSheet(source.File, sheets)
	if err != nil {
		return format.Layout{}, err
	}
	layout, err := layoutOf(source, chosen.grid, func(yield func(input.Line, error) bool) {
		for _, line := range chosen.lines {
			if err := source.Context.Err(); !yield(line, err) {
				return
			}
		}
	})
	layout.ReadOnly = true
	return layout, err
}

// chooseSheet passes over sheets of notes, but never over a second one of words.
func chooseSheet(file input.File, sheets []workbook.Sheet) (export, error) {
	var exports []export
	for _, sheet := range sheets {
		exports = append(exports, exportOf(file, sheet))
	}
	holdsNoWords := func(e export) bool { return e.grid.header < 0 && e.grid.sign != taggedRows }
	if ofWords := slices.DeleteFunc(slices.Clone(exports), holdsNoWords); len(ofWords) > 0 {
		exports = ofWords
	}
	switch len(exports) {
	case 0:
		return export{}, input.EmptyError(file)
	case 1:
		return exports[0], nil
	}
	return export{}, file.Errorf("the sheets %q and %q may both hold the words; hide the one that is not meant, or save each as a file of its own", exports[0].name, exports[1].name)
}

func exportOf(file input.File, sheet workbook.Sheet) export {
	e := export{name: sheet.Name}
	var head []input.Line
	for i, cells := range sheet.Rows {
		line := input.Line{Number: i + 1, Text: csvLine(cells), End: "\n"}
		e.lines = append(e.lines, line)
		if len(head) < input.SampleLines && strings.Trim(line.Text, ",") != "" {
			head = append(head, line)
		}
	}
	e.grid = newGrid(file, ",", head)
	return e
}
