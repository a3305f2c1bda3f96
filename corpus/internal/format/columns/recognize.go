package columns

import (
	"slices"
	"strings"
	"unicode"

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
	// A type may have spaces, but O has no type.
	outside := slices.DeleteFunc(slices.Clone(lines), func(line input.Line) bool {
		return !strings.HasSuffix(strings.TrimSpace(line.Text), " "+tagging.Outside)
	})
	if 4*len(outside) > len(lines) && !s.tabs {
		s.width = min(s.width, table.CommonWidth(outside, input.Line.Cells))
	}
	decided := slices.DeleteFunc(slices.Clone(lines), func(line input.Line) bool { return strings.HasSuffix(line.Text, tagging.Open) })
	s.tagged = 2*len(decided) > min(len(lines), input.EnoughLines) && tagging.Share(decided, func(line input.Line) bool { return s.hasTag(line.Cells()) }) > 0.5 ||
		s.width > 1 && tagging.HoldsSpans(column(lines, -1))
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

// hasTag takes 0, B, I and ? for tags only where the other lines have tags.
func (s shape) hasTag(cells []input.Cell) bool {
	return slices.ContainsFunc(cells[1:], func(cell input.Cell) bool {
		return tagging.IsKnown(cell.Text) || s.tagged && slices.Contains([]string{"0", "B", "I", tagging.Open}, cell.Text)
	})
}

// column returns a cell of each line, counted from the end if negative.
func column(lines []input.Line, index int) []string {
	values := make([]string, len(lines))
	for i, line := range lines {
		cells := line.Cells()
		values[i] = cells[(index+len(cells))%len(cells)].Text
	}
	return values
}

func recognize(source format.Source) (format.Evidence, error) {
	lines := source.Body
	switch s := shapeOf(lines); {
	case len(lines) == 0:
		return format.None, nil
	case source.File.Columns != "" || source.NeedsTags && s.tagged:
		return format.Shaped, nil
	case s.tabs && !s.tagged && tagging.Share(lines, hasPhraseCell) > 0.5:
		return format.Shaped, source.File.ErrorAt(source.FirstLine(), "the columns hold whole sentences, not words; choose one with --format csv --columns NUMBER, or use --format text to read all of it")
	case s.tabs || table.IsWordList(lines):
		return format.Shaped, nil
	case hasTagsInWords(lines):
		return format.None, nil
	case source.File.HasExtension(".conll", ".iob", ".iob2", ".bio") && s.width > 1:
		return format.Shaped, nil
	default:
		return s.spaceSeparated(source.Sample), nil
	}
}

// hasTagsInWords finds lines such as "Ana:B-PER left:O", whose cells are no columns.
func hasTagsInWords(lines []input.Line) bool {
	var words []input.Line
	for _, word := range column(lines, 0) {
		if !tagging.IsKnown(word) {
			words = append(words, input.Line{Text: word})
		}
	}
	return table.TagAmong(words) != ""
}

func hasPhraseCell(line input.Line) bool {
	return slices.ContainsFunc(line.Cells(), func(cell input.Cell) bool { return strings.Count(cell.Text, " ") >= 2 })
}

// spaceSeparated weighs whether the lines are too regular to be prose, which would lose words if it were read as columns.
func (s shape) spaceSeparated(sample input.Sample) format.Evidence {
	lines := sample.Body
	regular := tagging.Share(lines, func(line input.Line) bool {
		cells := line.Cells()
		return len(cells) == s.width || len(cells) > s.width && len(cells[s.width-1].Text) > 1 && tagging.IsEntity(cells[s.width-1].Text)
	})
	switch {
	case s.width == 1 || regular <= 0.6:
		return format.Possible.If(s.tagged && len(lines) > 2)
	case len(lines) == 1:
		return format.Shaped.If(s.tagged && s.width == 2)
	case s.tagged || s.indexed && s.width == 2 && regular > 0.9:
		return format.Shaped
	}
	// Tags of an unknown set are capitals, or a few strings that come again and again.
	words, tags := column(lines, 0), column(lines, -1)
	opensSentences := tagging.Share(words, func(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }) > 0.9
	inCapitals := tagging.Share(tags, isCapitals) > 0.6 && tagging.Share(words, isCapitals) < 0.6
	known := tagging.Share(tags, func(tag string) bool { return tagging.IsKnown(strings.ToUpper(tag)) }) > 0.6
	isPunctuation := tagging.Share(tags, func(tag string) bool {
		return !strings.ContainsFunc(tag, unicode.IsLetter) || strings.HasSuffix(tag, ".")
	}) > 0.6
	repeats := !isPunctuation && len(lines) >= input.EnoughLines && 2*len(slices.Compact(slices.Sorted(slices.Values(tags)))) <= len(lines)
	switch {
	case opensSentences && s.width > 2 && !known:
		return format.None
	case inCapitals || repeats && (known || sample.HasBreaks() && !opensSentences):
		return format.Shaped
	}
	return format.Possible.If(known || repeats || s.width == 2 && regular > 0.9 && sample.HasBreaks() && !opensSentences && !isPunctuation)
}

func isCapitals(text string) bool {
	return tagging.OtherPOS.MatchString(text) && text == strings.ToUpper(text) && !strings.HasSuffix(text, ".")
}
