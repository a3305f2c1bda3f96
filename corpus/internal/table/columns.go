package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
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
		if number < 1 || slices.Contains(fields, field) || len(fields) == 3 {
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

// IsWordList reports whether each line is one word. Words can hold spaces and
// sentences can lack them, but only a word list has lone punctuation on many lines.
func IsWordList(lines []input.Line) bool {
	const longWord = 30
	words := tagging.Share(lines, func(line input.Line) bool {
		text := strings.TrimSpace(line.Text)
		length := utf8.RuneCountInString(text)
		return length == 1 || length <= longWord && !strings.ContainsAny(text, " \t。，、！？")
	})
	punctuation := tagging.Share(lines, func(line input.Line) bool {
		text := strings.TrimSpace(line.Text)
		return utf8.RuneCountInString(text) == 1 && strings.ContainsFunc(text, unicode.IsPunct)
	})
	return words > 0.9 || words > 0.5 && punctuation > 0.03
}
