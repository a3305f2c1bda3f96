package jsonl

import (
	"encoding/json"
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

func (l *line) setLists(filling format.Filling) (edits []input.Cell) {
	for _, change := range filling.Changes {
		key, written := change.Field.Name, change.Values
		if !change.Numbers {
			written = quoted(written)
		}
		// A list that already has the items stays as it is written.
		old, count, err := l.list(key)
		isChanged := err != nil || count != l.words || !slices.Equal(old, change.Values)
		if isChanged {
			edits = append(edits, l.Set(key, l.Array(l.withRanges(key, written)...)))
		}
		if key == labelsKey && l.reader.words == "words" && len(filling.Records) == 1 {
			edits = append(edits, l.refresh(filling.Records[0], isChanged)...)
		}
	}
	return edits
}

// refresh keeps the other keys of a line that write made true to its new labels.
func (l *line) refresh(record format.Record, isChanged bool) (edits []input.Cell) {
	var offsets [][2]int
	if json.Unmarshal([]byte(l.Get("offsets").Raw), &offsets) != nil || len(offsets) != l.words {
		offsets = nil
	}
	task, labels := record.Only()
	if l.Get("confidences").Exists() && (isChanged || len(labels.Confidences) > 0) {
		edits = append(edits, l.Set("confidences", format.JSON(labels.Confidences)))
	}
	if l.Get("entities").Exists() && isChanged && task == tagging.NER {
		edits = append(edits, l.Set("entities", format.JSON(entitiesOf(record, offsets))))
	}
	return edits
}

func quoted(items []string) []string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = format.JSON(item)
	}
	return written
}
