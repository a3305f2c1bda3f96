package columns

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// shape is what most lines of a file have in common.
type shape struct {
	width   int
	tabs    bool
	indexed bool
	tagged  bool // a column after the first holds known tags
}

func shapeOf(lines []input.Line) shape {
	s := shape{width: table.CommonWidth(lines, input.Line.Cells), tabs: tagging.Share(lines, input.Line.HasTabs) > 0.5}
	s.tagged = tagging.Share(lines, func(line input.Line) bool { return hasTag(line.Cells()) }) > 0.5
	if !s.tabs && !s.tagged && table.IsWordList(lines) {
		s.width = 1
	}
	s.indexed = s.width > 1 && isIndexed(lines, s.width)
	return s
}

func isIndexed(lines []input.Line, width int) bool {
	if tagging.Share(lines, func(line input.Line) bool { return tagging.IsNumber(line.Cells()[0].Text) }) <= 0.8 {
		return false
	}
	// In a very short file, the words themselves may all be numbers.
	return len(lines) >= input.EnoughLines || width > 2 && lines[0].Cells()[0].Text == "1" || slices.ContainsFunc(lines, func(line input.Line) bool {
		cells := line.Cells()
		return len(cells) > 1 && !tagging.IsKnown(cells[1].Text)
	})
}

func hasTag(cells []input.Cell) bool {
	return slices.ContainsFunc(cells[1:], func(cell input.Cell) bool { return tagging.IsKnown(cell.Text) })
}

func recognize(source format.Source) (format.Evidence, error) {
	lines := source.Body
	switch s := shapeOf(lines); {
	case len(lines) == 0:
		return format.None, nil
	case source.File.Columns != "" || source.NeedsTags && s.tagged:
		return format.Likely, nil
	case s.tabs && !s.tagged && tagging.Share(lines, hasPhraseCell) > 0.5:
		return format.Likely, source.File.ErrorAt(source.FirstLine(), "the columns hold whole sentences, not words; choose one with --format csv --columns NUMBER, or use --format text to read all of it")
	default:
		return format.Likely.If(s.tabs || table.IsWordList(lines) || s.isSpaceSeparated(lines)), nil
	}
}

func hasPhraseCell(line input.Line) bool {
	return slices.ContainsFunc(line.Cells(), func(cell input.Cell) bool { return strings.Count(cell.Text, " ") >= 2 })
}

// isSpaceSeparated reports whether the lines are too regular to be prose. It
// asks for much evidence, because prose read as columns would lose words.
func (s shape) isSpaceSeparated(lines []input.Line) bool {
	regular := tagging.Share(lines, func(line input.Line) bool { return len(line.Cells()) == s.width })
	switch {
	case s.width == 1 || regular <= 0.6:
		return false
	case len(lines) == 1:
		return s.tagged && s.width == 2
	case s.tagged || s.indexed && s.width == 2 && regular > 0.9:
		return true
	}
	// Tags of an unknown set are capitals, or a few strings that come again and again.
	lastCells := make([]string, len(lines))
	for i, line := range lines {
		cells := line.Cells()
		lastCells[i] = cells[len(cells)-1].Text
	}
	isOther := func(text string) bool { return tagging.OtherPOS.MatchString(text) && !strings.HasSuffix(text, ".") }
	capitals := tagging.Share(lastCells, func(text string) bool { return isOther(text) && text == strings.ToUpper(text) })
	tagLike := tagging.Share(lastCells, func(text string) bool { return isOther(text) || tagging.IsKnown(strings.ToUpper(text)) })
	distinct := len(slices.Compact(slices.Sorted(slices.Values(lastCells))))
	return capitals > 0.6 || tagLike > 0.6 && len(lines) >= input.EnoughLines && 2*distinct <= len(lines)
}
