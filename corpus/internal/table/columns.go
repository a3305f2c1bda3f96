package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// NonWordID matches the numbers, such as 2-3 and 8.1, of CoNLL-U's ranges and empty nodes.
var NonWordID = regexp.MustCompile(`^\d+[-.]\d+$`)

// Field returns the field in a column, counted from 0.
func Field(column int, role format.Role) format.Field {
	return format.Field{Column: format.Column{Number: column + 1}, Role: role}
}

// Spares returns a new last column for each kind of tag.
func Spares(width int) []format.Field {
	return []format.Field{Field(width, format.Entity), Field(width, format.Universal)}
}

// Named returns the fields that File.Columns gives by number or by their names in a header, the words first.
func Named(file input.File, width int, header []string) (fields []format.Field, err error) {
	for _, name := range input.CommaList(file.Columns) {
		number, err := strconv.Atoi(name)
		if err != nil {
			number = slices.IndexFunc(header, func(other string) bool { return strings.EqualFold(other, name) }) + 1
		}
		field := Field(number-1, format.Named)
		if number < 1 || slices.ContainsFunc(fields, func(other format.Field) bool { return other.Number == number }) || len(fields) == 3 {
			return nil, file.Errorf("can't use --columns %q; give the numbers of the word column and the tag column, from 1, as in --columns 2,4, or their names in a spreadsheet's header", file.Columns)
		}
		if number > width {
			return nil, file.Errorf("--columns names column %d, but the file has %d; count from 1", number, width)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// CommonWidth returns the number of cells that most rows have.
func CommonWidth[Row any](rows []Row, cells func(Row) []input.Cell) int {
	common, counts := 1, map[int]int{}
	for _, row := range rows {
		width := len(cells(row))
		counts[width]++
		if counts[width] > counts[common] {
			common = width
		}
	}
	return common
}

// WithBlankWord returns the cells of a line whose word is a space, as in corpora with a character a row, or nil.
func WithBlankWord(line input.Line, width, wordColumn int) []input.Cell {
	fields := strings.Split(line.Text, "\t")
	if len(fields) < width || fields[wordColumn] != " " {
		return nil
	}
	fields[wordColumn] = tagging.Placeholder
	cells := input.Line{Text: strings.Join(fields, "\t")}.Cells()
	if len(cells) != width {
		return nil
	}
	cells[wordColumn].Text = " "
	return cells
}

// IsComment reports whether text starts as "# note" and "## note" do, unlike #tag.
func IsComment(text string) bool {
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "## ")
}

// IsWordList reports whether each line is one word. Words can hold spaces and
// sentences can lack them, but only a word list has lone punctuation on many lines.
func IsWordList(lines []input.Line) bool {
	words := tagging.Share(lines, func(line input.Line) bool {
		text := strings.TrimSpace(line.Text)
		length := utf8.RuneCountInString(text)
		return length == 1 || length <= longWord(text) && !strings.ContainsAny(text, " \t。，、！？")
	})
	punctuation := tagging.Share(lines, func(line input.Line) bool {
		text := strings.TrimSpace(line.Text)
		return utf8.RuneCountInString(text) == 1 && strings.ContainsFunc(text, unicode.IsPunct)
	})
	delimited := tagging.Share(lines, func(line input.Line) bool { return strings.IndexAny(line.Text, ",;") > 0 })
	return (words > 0.9 || words > 0.5 && punctuation > 0.03) && delimited < 0.9 && TagAmong(lines) == ""
}

// longWord is the length that few words pass, in the script that a text starts in.
func longWord(text string) int {
	switch first, _ := utf8.DecodeRuneInString(text); {
	case unicode.In(first, unicode.Han, unicode.Hiragana):
		return 4
	case split.IsUnspaced(text):
		return 12
	}
	return 30
}

var unmistakableTag = regexp.MustCompile(`^([BI][-_][A-Z]{2}|[BIbi][-_](?i:per|loc|org|misc)|[A-Z]{3,}[-_][BI]$)`)

// TagAmong returns an example if tags make up much of the lines, however they are laid out.
func TagAmong(lines []input.Line) (example string) {
	items, tags := 0, 0
	for _, line := range lines {
		for item := range strings.FieldsFuncSeq(line.Text, func(r rune) bool { return strings.ContainsRune(" \t,;:|/\\=#\"'()[]<>", r) }) {
			items++
			if len(item) > 1 && (tagging.IsUniversal(item) || unmistakableTag.MatchString(item)) {
				example = cmp.Or(example, item)
				tags++
			} else if item == tagging.Outside || item == "o" || item == "0" {
				tags++
			}
		}
	}
	if tags < 2 || 5*tags < items {
		return ""
	}
	return example
}
