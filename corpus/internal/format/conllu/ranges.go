package conllu

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// rangeOf returns the numbers of a multiword token's first and last word.
func rangeOf(id string) (first, last int, isRange bool) {
	from, to, _ := strings.Cut(id, "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	return first, last, firstErr == nil && lastErr == nil && 1 <= first && first <= last
}

// taggedRanges yields the entity tag of each multiword token that has one, as in Stanza's
// output, with the part of a sentence's tags that belongs to its words.
func (t *treebank) taggedRanges(block *table.Block, field format.Field, tags []string) iter.Seq2[table.Slot, []string] {
	return func(yield func(table.Slot, []string) bool) {
		covered := 0
		for _, row := range block.Others {
			first, last, isRange := rangeOf(row.Cells[0].Text)
			if field.Role != format.Entity || !isRange || first <= covered || last > len(tags) || len(row.Cells) != len(t.names) {
				continue
			}
			covered = last
			if slot := t.slot(field, row.Cells); slot.Lead == "" && !tagging.IsMissing(slot.Text) && !yield(slot, tags[first-1:last]) {
				return
			}
		}
	}
}

// edges has the prefixes of a token's first and last word, for each prefix of the token's own tag.
var edges = map[byte][2]string{'B': {"B-", "I-"}, 'I': {"I-", "I-"}, 'M': {"M-", "M-"}, 'E': {"I-", "E-"}, 'L': {"I-", "L-"}, 'S': {"B-", "E-"}, 'U': {"B-", "L-"}}

// inheritEntities gives a multiword token's entity tag to those of its words that have none.
func (t *treebank) inheritEntities(block *table.Block, field format.Field, values []string) {
	for token, tags := range t.taggedRanges(block, field, values) {
		inherited := slices.Repeat([]string{token.Text}, len(tags))
		if prefix, entityType := tagging.SplitTag(token.Text); prefix != 0 && prefix != 'O' && len(tags) > 1 {
			inherited = slices.Repeat([]string{"I-" + entityType}, len(tags))
			inherited[0], inherited[len(tags)-1] = edges[prefix][0]+entityType, edges[prefix][1]+entityType
		}
		for i, tag := range tags {
			if tagging.IsMissing(tag) {
				tags[i] = inherited[i]
			}
		}
	}
}

// retagRanges keeps a multiword token's old tag from contradicting the new ones of its words.
func (t *treebank) retagRanges(block *table.Block, filling format.Filling) (edits []input.Cell) {
	if len(filling.Changes) == 0 {
		return nil
	}
	change := filling.Changes[0]
	for token, tags := range t.taggedRanges(block, change.Field, change.Values) {
		edits = append(edits, token.With(tokenTag(tags)))
	}
	return edits
}

// tokenTag is that of the first entity among a token's words.
func tokenTag(tags []string) string {
	entities := tagging.Spans(tags)
	if len(entities) == 0 {
		return tags[0]
	}
	first, last := tags[entities[0].Start], tags[entities[0].End-1]
	for _, prefix := range []byte("SUEL") {
		if edges[prefix] == [2]string{strings.TrimSuffix(first, entities[0].Type), strings.TrimSuffix(last, entities[0].Type)} {
			return string(prefix) + "-" + entities[0].Type
		}
	}
	return first
}
