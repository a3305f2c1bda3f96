package sheet

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
)

// listItem matches the items of a list as JSON, Python and NumPy print it.
var listItem = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,]+`)

// listLayout is for a sheet with a sentence in each row, and lists in its cells.
func (s *sheet) listLayout() format.Layout {
	layout := s.wordLayout()
	layout.Markers, layout.Guessed, layout.Declared = nil, false, true
	layout.Fields = slices.DeleteFunc(layout.Fields, func(field format.Field) bool {
		return slices.ContainsFunc(filledValues(s.sample, field.Number-1), func(value string) bool { return value[0] != '[' })
	})
	model := slices.MaxFunc(filledValues(s.sample, s.words), func(a, b string) int { return len(a) - len(b) })
	layout.Blocks = func(yield func(format.Block, error) bool) {
		filler := 0
		for r, err := range s.rows() {
			l := &listRow{sheet: s, row: r, model: model}
			block := format.Block{Size: r.Size(), Values: l.valuesOf, Fill: l.fill, Extras: s.sampledExtras}
			if err == nil && r.Number >= s.firstLine && !s.isHeader(r) && !r.isComment() && !s.isEmpty(r) {
				l.words, err = l.items(s.columns[s.words])
				err = cmp.Or(s.checkWidth(r), err, format.CheckWords(s.File, r.Number, l.words))
			}
			filler += r.Size()
			if len(l.words) > 0 {
				block.Records, filler = []format.Record{{Words: l.words, Line: r.Number}}, 0
			}
			if !yield(block, cmp.Or(err, s.File.CheckFiller(r.Number, filler))) {
				return
			}
		}
	}
	return layout
}

type listRow struct {
	*sheet
	row   row
	words []string
	model string // the longest list of words in the sample
}

func (l *listRow) items(field format.Field) ([]string, error) {
	items, err := parseList(l.row.value(field.Number - 1))
	if err != nil {
		return nil, l.File.BadRow(l.row.Number, "%s %w; give a list such as ['Ana', 'left'], or save the data set as JSON Lines or Parquet", field.Column, err)
	}
	return items, nil
}

func parseList(text string) ([]string, error) {
	if text == "" {
		return nil, nil
	}
	if len(text) < len("[]") || text[0] != '[' || text[len(text)-1] != ']' {
		return nil, errors.New("is not a list")
	}
	items := listItem.FindAllString(text[1:len(text)-1], -1)
	for i, item := range items {
		var err error
		switch {
		case item == "...":
			err = errors.New("is a list that was cut short when it was printed")
		case item[0] == '\'' || item[0] == '"':
			items[i], err = unquote(item)
		}
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func unquote(item string) (string, error) {
	var text strings.Builder
	if item[0] == '"' && json.Unmarshal([]byte(item), &item) == nil {
		return item, nil
	}
	rest, isClosed := strings.CutSuffix(item[1:], item[:1])
	for isClosed && rest != "" {
		character, _, tail, err := strconv.UnquoteChar(rest, item[0])
		isClosed, rest = err == nil, tail
		text.WriteRune(character)
	}
	if !isClosed {
		return "", errors.New("has an item with a stray quote or backslash")
	}
	return text.String(), nil
}

func (l *listRow) valuesOf(field format.Field) ([]string, error) {
	items, err := l.items(field)
	if err != nil {
		return nil, err
	}
	return format.OnePerWord(l.File, l.row.Number, field, items, len(items), len(l.words))
}

func (l *listRow) fill(filling format.Filling) string {
	var edits []input.Cell
	if l.isHeader(l.row) {
		edits = l.widen(l.row, filling)
	}
	lead := ""
	for _, change := range filling.Changes {
		if old, _ := l.items(change.Field); len(l.words) == 0 || slices.Equal(old, change.Values) {
			continue
		}
		slot := l.slot(change.Field, l.row.cells)
		edits = append(edits, slot.With(strings.TrimPrefix(slot.Lead, lead)+l.spell(l.asList(change), change.Field, slot.Cell)))
		lead = slot.Lead
	}
	return l.row.Mark + input.Edited(l.row.Text, edits) + l.row.End
}

// asList prints values as the file prints its words.
func (l *listRow) asList(change format.Change) string {
	model, separator := l.model, ", "
	if strings.Contains(model, "' '") && !strings.Contains(model, "', '") {
		separator = " "
	}
	items := each(change.Values, func(_ int, value string) string {
		switch {
		case change.Numbers:
			return value
		case strings.HasPrefix(model, `["`) || strings.ContainsAny(value, `'\`):
			return format.JSON(value)
		}
		return "'" + value + "'"
	})
	return "[" + strings.Join(items, separator) + "]"
}
