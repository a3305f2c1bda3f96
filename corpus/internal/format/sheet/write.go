package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// doubtfulBelow is the confidence under which a word is marked for a person to look at.
const doubtfulBelow = 0.8

// newColumn is a column of a new sheet, with its cells for one sentence.
type newColumn struct {
	name  string
	cells []string
}

func columnsOf(number int, record format.Record) []newColumn {
	columns := []newColumn{{"sentence_id", slices.Repeat([]string{strconv.Itoa(number)}, len(record.Words))}}
	tree, hasTree := record.Labels[tagging.Dep]
	if hasTree {
		columns = append(columns, newColumn{"word_id", each(record.Words, func(i int, _ string) string { return strconv.Itoa(i + 1) })})
	}
	columns = append(columns, newColumn{"word", record.Words})
	for _, task := range []tagging.Task{tagging.POS, tagging.NER} {
		if labels, found := record.Labels[task]; found {
			columns = append(columns, newColumn{string(task), labels.Tags})
		}
	}
	if hasTree {
		columns = append(columns, newColumn{"head", tree.WrittenHeads(tagging.Open)}, newColumn{"deprel", tree.Tags})
	}
	if _, labels := record.Only(); len(labels.Confidences) > 0 {
		confidences := each(labels.Confidences, func(_ int, confidence float32) string { return fmt.Sprintf("%.3f", confidence) })
		columns = append(columns, newColumn{"doubtful", each(labels.Confidences, doubt)}, newColumn{"confidence", confidences})
	}
	return columns
}

func doubt(_ int, confidence float32) string {
	if confidence < doubtfulBelow {
		return "check"
	}
	return ""
}

func each[T any](items []T, spell func(int, T) string) []string {
	cells := make([]string, len(items))
	for i, item := range items {
		cells[i] = spell(i, item)
	}
	return cells
}

// opening has a byte order mark, without which Excel does not read UTF-8.
func opening(first format.Record) string {
	return "\ufeff" + strings.Join(each(columnsOf(1, first), func(_ int, column newColumn) string { return column.name }), ",") + "\n"
}

func write(number int, record format.Record) string {
	var out strings.Builder
	columns := columnsOf(number, record)
	for word := range record.Words {
		// A program that cuts at semicolons or tabs must not find a formula inside a word.
		cells := each(columns, func(_ int, column newColumn) string {
			return asCell(column.cells[word], ",", strings.ContainsAny(column.cells[word], ";\t"))
		})
		out.WriteString(strings.Join(cells, ",") + "\n")
	}
	return out.String()
}
