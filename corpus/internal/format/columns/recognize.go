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
	s.tagged = s.hasTagColumn(lines)
	if !s.tabs && !s.tagged && table.IsWordList(lines) {
		s.width = 1
	}
	s.indexed = s.width > 1 && isIndexed(lines, s.width)
	return s
}

// hasTagColumn asks for tags at the same place on most lines. O, B, I and X are words and initials
// too, and U-Bahn has a prefix, so a column of only such tags counts only as the last.
func (s shape) hasTagColumn(lines []input.Line) bool {
	decided := slices.DeleteFunc(slices.Clone(lines), func(line input.Line) bool { return strings.HasSuffix(line.Text, tagging.Open) })
	if 2*len(decided) <= min(len(lines), input.EnoughLines) {
		return s.width > 1 && tagging.HoldsSpans(column(lines, -1))
	}
	known, isSure := map[int]int{}, map[int]bool{}
	for _, line := range decided {
		cells := line.Cells()
		for i := 1; i < len(cells); i++ {
			tag := cells[i].Text
			if !tagging.IsKnown(tag) {
				continue
			}
			known[i]++
			isSure[i] = isSure[i] || s.tabs || tag == tagging.Placeholder || len(tag) > 1 && (tagging.IsUniversal(tag) || strings.ContainsAny(tag[:1], "BI"))
			if i == len(cells)-1 {
				known[-1]++
			}
		}
	}
	isSure[-1] = true
	for i, count := range known {
		if isSure[i] && 2*count > len(decided) {
			return true
		}
	}
	// The ends of a few headings may pass for bare types, or for B and I.
	last := column(lines, -1)
	isEnough := s.tabs || len(lines) >= input.EnoughLines || slices.ContainsFunc(last, func(tag string) bool { return len(tag) > 1 && tagging.IsKnown(tag) || tag == tagging.Other })
	return s.width > 1 && isEnough && tagging.HoldsSpans(last)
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
		return s.spaceSeparated(source), nil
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
// Tags of an unknown set are strong evidence only if they come again and again, or if the user says that the file has tags.
func (s shape) spaceSeparated(source format.Source) format.Evidence {
	lines := source.Body
	isRegular := s.width > 1 && mostOf(lines, func(line input.Line) bool {
		cells := line.Cells()
		return len(cells) == s.width || len(cells) > s.width && len(cells[s.width-1].Text) > 1 && tagging.IsEntity(cells[s.width-1].Text)
	})
	switch {
	case !isRegular:
		return format.Possible.If(s.tagged && len(lines) > 2)
	case len(lines) == 1:
		return format.Shaped.If(s.tagged && s.width == 2)
	case s.tagged || s.indexed && s.width == 2:
		return format.Shaped
	}
	words, tags := column(lines, 0), column(lines, -1)
	endsSentences := mostOf(tags, func(tag string) bool {
		return !strings.ContainsFunc(tag, unicode.IsLetter) || strings.HasSuffix(tag, ".")
	})
	opensSentences := !slices.ContainsFunc(words, func(word string) bool { return strings.IndexFunc(word, unicode.IsLower) == 0 }) && mostOf(words, isCapitalized)
	looksLikeTags := mostOf(tags, isCapitals) && !mostOf(words, isCapitals) || mostOf(tags, func(tag string) bool { return tagging.IsKnown(strings.ToUpper(tag)) })
	hasSentences := source.HasBreaks() && !opensSentences && !endsSentences
	repeats := len(lines) >= input.EnoughLines && 2*len(slices.Compact(slices.Sorted(slices.Values(tags)))) <= len(lines)
	switch {
	case looksLikeTags && source.NeedsTags, repeats && (hasSentences || looksLikeTags && !opensSentences):
		return format.Shaped
	case opensSentences && s.width > 2:
		return format.Possible.If(looksLikeTags && repeats)
	}
	return format.Possible.If(looksLikeTags || repeats && !endsSentences || hasSentences && s.width == 2)
}

func mostOf[T any](items []T, test func(T) bool) bool { return tagging.Share(items, test) > 0.5 }

func isCapitalized(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }

func isCapitals(text string) bool {
	return tagging.OtherPOS.MatchString(text) && text == strings.ToUpper(text) && !strings.HasSuffix(text, ".")
}
