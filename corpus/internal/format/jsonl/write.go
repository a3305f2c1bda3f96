package jsonl

import (
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

type sentence struct {
	Words       []string  `json:"words"`
	Labels      []string  `json:"labels"`
	Heads       []int     `json:"heads,omitempty"`
	Confidences []float32 `json:"confidences,omitempty"`
	Entities    []entity  `json:"entities,omitzero"`
	Line        int       `json:"line,omitempty"`
	Offsets     [][2]int  `json:"offsets,omitempty"`
}

type entity struct {
	tagging.Span
	Text    string `json:"text"`
	Offsets []int  `json:"offsets,omitempty"`
}

func write(task tagging.Task, _ int, record format.Record) string {
	s := sentence{Words: record.Words, Labels: record.Tags, Heads: record.Heads, Confidences: record.Confidences, Offsets: record.Offsets()}
	if s.Offsets != nil {
		s.Line = record.Line
	}
	if task == tagging.NER {
		s.Entities = entitiesOf(record, s.Offsets)
	}
	return format.JSON(s) + "\n"
}

func entitiesOf(record format.Record, offsets [][2]int) []entity {
	entities := []entity{}
	for _, span := range tagging.Spans(record.Tags) {
		e := entity{Span: span, Text: strings.Join(record.Words[span.Start:span.End], " ")}
		if offsets != nil {
			e.Offsets = []int{offsets[span.Start][0], offsets[span.End-1][1]}
		}
		entities = append(entities, e)
	}
	return entities
}
