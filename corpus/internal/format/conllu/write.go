package conllu

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// emptyNodeComment keeps the line of an empty node.
const emptyNodeComment = "# empty_node = "

const guessComment = "# " + format.GuessKey + " = "

func (t *treebank) slot(field format.Field, cells []input.Cell) table.Slot {
	cell := cells[field.Number-1]
	if field.Role != format.Entity || t.names[field.Number-1] != "MISC" {
		return table.Slot{Cell: cell}
	}
	if cell.Text == tagging.Placeholder {
		return table.Slot{Cell: cell, Lead: t.entityKey}
	}
	start := cell.Start
	for attribute := range strings.SplitSeq(cell.Text, "|") {
		if tag, found := strings.CutPrefix(attribute, t.entityKey); found {
			return table.Slot{Cell: input.Cell{Text: tag, Start: start + len(t.entityKey), End: start + len(attribute)}}
		}
		start += len(attribute) + len("|")
	}
	return table.Slot{Cell: input.Cell{Start: cell.End, End: cell.End}, Lead: "|" + t.entityKey}
}

func (t *treebank) adjust(block *table.Block, filling format.Filling) []input.Cell {
	edits := append(t.dropEnhancedGraph(block, filling), t.retagRanges(block, filling)...)
	for _, row := range block.Others {
		if row.Guess != "" && len(filling.Records) > 0 && filling.Records[0].Guess != "" {
			edits = append(edits, row.Cells[0].With(guessComment+filling.Records[0].Guess))
		}
	}
	return edits
}

// dropEnhancedGraph blanks DEPS, which belongs to the old tree. The format allows no empty
// node without it, and no comment among the words, so each moves into a comment above them.
func (t *treebank) dropEnhancedGraph(block *table.Block, filling format.Filling) (edits []input.Cell) {
	deps := t.column("DEPS")
	if filling.Task != tagging.Dep || len(block.Rows) == 0 || deps < 0 {
		return nil
	}
	top := block.Rows[0][0].Start
	for _, row := range block.Others {
		id := row.Cells[0]
		start := id.Start - strings.Index(row.Text, id.Text)
		top = min(top, start)
		if strings.Contains(id.Text, ".") {
			comment := emptyNodeComment + row.Text + cmp.Or(row.End, t.Newline())
			edits = append(edits, input.Cell{Text: comment, Start: top, End: top}, input.Cell{Start: start, End: start + len(row.Text+row.End)})
		}
	}
	for _, cells := range block.Rows {
		edits = append(edits, cells[deps].With(tagging.Placeholder))
	}
	return edits
}

var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func write(number int, record format.Record) string {
	var out strings.Builder
	record = record.Alone()
	fmt.Fprintf(&out, "# sent_id = %d\n# text = %s\n", number, oneLine.Replace(record.Text))
	if record.Guess != "" {
		out.WriteString(guessComment + oneLine.Replace(record.Guess) + "\n")
	}
	offsets, tree := record.Offsets(), record.Labels[tagging.Dep]
	heads, entities := tree.WrittenHeads(tagging.Placeholder), record.Labels[tagging.NER].Tags
	for i, word := range record.Words {
		var misc []string
		if entities != nil {
			misc = append(misc, usualEntityKey+entities[i])
		}
		if i+1 < len(offsets) && offsets[i][1] == offsets[i+1][0] {
			misc = append(misc, "SpaceAfter=No")
		}
		fmt.Fprintf(&out, "%d\t%s\t_\t%s\t_\t_\t%s\t%s\t_\t%s\n", i+1, word, cell(record.Labels[tagging.POS].Tags, i),
			cell(heads, i), cell(tree.Tags, i), cmp.Or(strings.Join(misc, "|"), tagging.Placeholder))
	}
	return out.String() + "\n"
}

func cell(values []string, word int) string {
	if len(values) == 0 {
		return tagging.Placeholder
	}
	return values[word]
}
