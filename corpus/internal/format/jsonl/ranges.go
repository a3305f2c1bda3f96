package jsonl

import (
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/objects"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// noHead is what the datasets library gives to a treebank's ranges and empty nodes, which it lists among the words.
const noHead = "None"

// rangesOf says which of a line's items are no words. It is nil if all are.
func rangesOf(o *objects.Object, count int) []bool {
	heads, length, _ := objects.List(o.Get("head"), count) // a mistake is for those to hear of who read trees
	if length != count || !slices.Contains(heads, noHead) || !slices.ContainsFunc(heads, tagging.IsNumber) {
		return nil
	}
	relations, _, _ := objects.List(o.Get("deprel"), count)
	isRange := make([]bool, count)
	for i, head := range heads {
		isRange[i] = head == noHead && i < len(relations) && (tagging.IsMissing(relations[i]) || relations[i] == noHead)
	}
	return isRange
}

// withoutRanges leaves alone a list of another length.
func withoutRanges(items []string, count int, isRange []bool) (kept []string, _ int) {
	if count != len(isRange) {
		return items, count
	}
	for i, item := range items {
		if !isRange[i] {
			kept = append(kept, item)
		}
	}
	return kept, len(kept)
}

// withRanges puts back among the words' values what a list had for its other items.
func (l *line) withRanges(key string, written []string) (items []string) {
	if l.isRange == nil {
		return written
	}
	old := l.Get(key).Array()
	for i, isRange := range l.isRange {
		switch {
		case !isRange:
			items, written = append(items, written[0]), written[1:]
		case i < len(old):
			items = append(items, old[i].Raw)
		default:
			items = append(items, format.JSON(tagging.Placeholder))
		}
	}
	return items
}
