package conllu

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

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
	tokens := tagging.Tokens(record.Words, record.Fused)
	text, isGlued := visibleText(record.Text, tokens)
	fmt.Fprintf(&out, "# sent_id = %d\n# text = %s\n", number, oneLine.Replace(text))
	if record.Guess != "" {
		out.WriteString(guessComment + oneLine.Replace(record.Guess) + "\n")
	}
	tree := record.Labels[tagging.Dep]
	heads, entities := tree.WrittenHeads(tagging.Placeholder), record.Labels[tagging.NER].Tags
	_, only := record.Only()
	lemmas, xpos, features := only.Column(tagging.LemmaColumn), only.Column(tagging.XPOSColumn), only.Column(tagging.FeaturesColumn)
	upos := record.Labels[tagging.POS].Tags
	if upos == nil {
		upos = only.Column(tagging.UPOSColumn)
	}
	i := 0
	for t, token := range tokens {
		var spacing []string
		if isGlued[t] {
			spacing = []string{noSpaceAfter}
		}
		if len(token.Words) > 1 {
			fmt.Fprintf(&out, "%d-%d\t%s\t_\t_\t_\t_\t_\t_\t_\t%s\n", i+1, i+len(token.Words), token.Text, cell(spacing, 0))
			spacing = nil
		}
		for _, word := range token.Words {
			misc := spacing
			if entities != nil {
				misc = append([]string{usualEntityKey + entities[i]}, misc...)
			}
			fmt.Fprintf(&out, "%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t_\t%s\n", i+1, word, cell(lemmas, i), cell(upos, i), cell(xpos, i), cell(features, i),
				cell(heads, i), cell(tree.Tags, i), cmp.Or(strings.Join(misc, "|"), tagging.Placeholder))
			i++
		}
	}
	return out.String() + "\n"
}

// visibleText leaves out the invisible marks between tokens, since the format wants nothing but spaces there.
// It also tells which tokens have no space before the next.
func visibleText(text string, tokens []tagging.Token) (_ string, isGlued []bool) {
	var visible strings.Builder
	isGlued = make([]bool, len(tokens))
	for i, token := range tokens {
		var gap string
		gap, text, _ = strings.Cut(text, token.Text)
		if i > 0 {
			gap = strings.Join(strings.FieldsFunc(gap, func(r rune) bool { return !unicode.IsSpace(r) }), "")
			isGlued[i-1] = gap == ""
			visible.WriteString(gap)
		}
		visible.WriteString(token.Text)
	}
	return visible.String(), isGlued
}

func cell(values []string, word int) string {
	if len(values) == 0 {
		return tagging.Placeholder
	}
	return values[word]
}
