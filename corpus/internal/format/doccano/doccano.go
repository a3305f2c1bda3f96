// Package doccano writes entities as doccano imports them. What it exports is read as JSON Lines.
package doccano

import (
	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/spans"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "doccano", Write: write, Tasks: []tagging.Task{tagging.NER}}

// example has the words too, which doccano keeps and exports, so that they read back as they were.
type example struct {
	Text   string   `json:"text"`
	Label  [][3]any `json:"label"`
	Tokens []string `json:"tokens"`
	Guess  string   `json:"guess_checksum,omitempty"`
}

func write(_ int, record format.Record) string {
	record = record.Alone()
	e := example{Text: record.Text, Label: [][3]any{}, Tokens: record.Words, Guess: record.Guess}
	for _, span := range spans.Of(record.Text, []format.Record{record}, spans.UTF16) {
		e.Label = append(e.Label, [3]any{span.Start, span.End, span.Type})
	}
	return format.JSON(e) + "\n"
}
