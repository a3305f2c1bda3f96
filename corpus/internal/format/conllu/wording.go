package conllu

import (
	"cmp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

const noSpaceAfter = "SpaceAfter=No"

// textIn returns what follows "# text =" in a comment, if anything.
func textIn(comment string) string {
	key, text, _ := strings.Cut(comment, "=")
	if strings.Trim(key, "# \t") != "text" {
		return ""
	}
	return strings.TrimSpace(text)
}

// wording takes a sentence's text from its comment, or else from SpaceAfter.
func (t *treebank) wording(block *table.Block, words []string) *tagging.Wording {
	misc, pos := t.column("MISC"), t.column("UPOS")
	isGlued := make([]bool, len(words))
	w := &tagging.Wording{Text: block.Text, IsGlued: isGlued}
	lacksSpace := func(cells []input.Cell) bool { return misc >= 0 && strings.Contains(cells[misc].Text, noSpaceAfter) }
	for i, cells := range block.Rows {
		isGlued[i] = lacksSpace(cells)
	}
	covered := 0
	for _, row := range block.Others {
		id := row.Cells[0].Text
		first, last, isRange := rangeOf(id)
		switch {
		case !isRange || covered >= first || first > last || last > len(words) || len(row.Cells) != len(t.names) || row.Cells[t.column("FORM")].Text == "":
			if strings.Contains(id, "-") {
				w.Misfit = cmp.Or(w.Misfit, id)
			}
		case first < last:
			w.Fused, covered = append(w.Fused, tagging.Fused{Start: first - 1, End: last, Text: row.Cells[t.column("FORM")].Text}), last
			isGlued[last-1] = lacksSpace(row.Cells)
		}
	}
	if w.Text == "" && slices.Contains(isGlued, true) {
		w.Text = spelled(tagging.Tokens(words, w.Fused), isGlued)
	}
	if pos >= 0 && slices.ContainsFunc(block.Rows, func(cells []input.Cell) bool { return tagging.IsUniversal(cells[pos].Text) }) {
		for _, cells := range block.Rows {
			w.IsName = append(w.IsName, cells[pos].Text == "PROPN")
		}
	}
	return w
}

func spelled(tokens []tagging.Token, isGlued []bool) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(token.Text)
		if !isGlued[len(token.Words)-1] {
			text.WriteString(" ")
		}
		isGlued = isGlued[len(token.Words):]
	}
	return strings.TrimSpace(text.String())
}
