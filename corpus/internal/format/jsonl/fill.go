package jsonl

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

func (o *object) Fill(filling format.Filling) string {
	if o.IsBlank() {
		return o.Mark + o.Text + o.End
	}
	var edits []input.Cell
	if o.reader.holdsText {
		edits = o.addWords()
	}
	for _, change := range filling.Changes {
		key := change.Field.Name
		// A list that already has the items stays as it is written.
		old, count, err := o.list(key, o.words)
		isChanged := err != nil || count != o.words || !slices.Equal(old, change.Values)
		if isChanged && change.Numbers {
			edits = append(edits, o.set(key, o.join(change.Values)))
		} else if isChanged {
			edits = append(edits, o.set(key, o.join(quoted(change.Values))))
		}
		if key == labelsKey && o.reader.words == "words" && len(filling.Records) == 1 {
			edits = append(edits, o.refresh(filling.Task, filling.Records[0], isChanged)...)
		}
	}
	return o.Mark + input.Edited(o.Text, edits) + o.End
}

// addWords lists the words of a line's raw text. Its own "offsets" may mean something else.
func (o *object) addWords() []input.Cell {
	var words, offsets, starts []string
	for _, record := range o.records {
		starts, words = append(starts, strconv.Itoa(len(words))), append(words, record.Words...)
		for _, offset := range record.Offsets() {
			offsets = append(offsets, o.join([]string{strconv.Itoa(offset[0]), strconv.Itoa(offset[1])}))
		}
	}
	key := wordKeys[0]
	if o.reader.hasOtherTokens {
		key = wordKeys[1]
	}
	return []input.Cell{o.set(key, o.join(quoted(words))), o.set("token_offsets", o.join(offsets)), o.set(startsKey, o.join(starts))}
}

// refresh keeps the other keys of a line that write made true to its new labels.
func (o *object) refresh(task tagging.Task, record format.Record, isChanged bool) (edits []input.Cell) {
	var offsets [][2]int
	if json.Unmarshal([]byte(o.get("offsets").Raw), &offsets) != nil || len(offsets) != o.words {
		offsets = nil
	}
	if o.get("confidences").Exists() && (isChanged || len(record.Confidences) > 0) {
		edits = append(edits, o.set("confidences", format.JSON(record.Confidences)))
	}
	if o.get("entities").Exists() && isChanged && task == tagging.NER {
		edits = append(edits, o.set("entities", format.JSON(entitiesOf(record, offsets))))
	}
	return edits
}

func (o *object) punctuation(mark string) string {
	if o.spaced {
		return mark + " "
	}
	return mark
}

func (o *object) join(items []string) string {
	return "[" + strings.Join(items, o.punctuation(",")) + "]"
}

func (o *object) set(key, value string) input.Cell {
	if old := o.get(key); old.Exists() {
		return input.Cell{Text: value, Start: old.Index, End: old.Index + len(old.Raw)}
	}
	return input.Cell{Text: o.punctuation(",") + format.JSON(key) + o.punctuation(":") + value, Start: o.end, End: o.end}
}

func quoted(items []string) []string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = format.JSON(item)
	}
	return written
}
