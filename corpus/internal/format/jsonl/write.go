package jsonl

import (
	"encoding/json"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

type sentence struct {
	Words       []string          `json:"words"`
	Labels      []string          `json:"labels,omitempty"`
	POS         []string          `json:"upos,omitempty"`
	XPOS        []string          `json:"xpos,omitempty"`
	Features    []string          `json:"feats,omitempty"`
	Lemmas      []string          `json:"lemmas,omitempty"`
	NER         []string          `json:"ner_tags,omitempty"`
	Relations   []string          `json:"deprels,omitempty"`
	Heads       []json.RawMessage `json:"heads,omitempty"`
	Confidences []float32         `json:"confidences,omitempty"`
	Entities    []entity          `json:"entities,omitzero"`
	File        string            `json:"file,omitempty"`
	Line        int               `json:"line,omitempty"`
	Offsets     [][2]int          `json:"offsets,omitempty"`
	Guess       string            `json:"guess_checksum,omitempty"`
}

type entity struct {
	tagging.Span
	Text    string `json:"text"`
	Offsets []int  `json:"offsets,omitempty"`
}

// write gives one task's labels the key "labels", and several tasks' the keys of data sets.
func write(_ int, record format.Record) string {
	task, labels := record.Only()
	s := sentence{Words: record.Words, Labels: labels.Tags, Confidences: labels.Confidences, Offsets: record.Offsets(), File: record.File, Guess: record.Guess}
	s.POS, s.XPOS = labels.Column(tagging.UPOSColumn), labels.Column(tagging.XPOSColumn)
	s.Features, s.Lemmas = labels.Column(tagging.FeaturesColumn), labels.Column(tagging.LemmaColumn)
	if task == "" {
		s.POS, s.NER, s.Relations = record.Labels[tagging.POS].Tags, record.Labels[tagging.NER].Tags, record.Labels[tagging.Dep].Tags
	}
	for _, head := range record.Labels[tagging.Dep].WrittenHeads(`"` + tagging.Open + `"`) {
		s.Heads = append(s.Heads, json.RawMessage(head))
	}
	if s.Offsets != nil || s.File != "" {
		s.Line = record.Line
	}
	if task == tagging.NER {
		s.Entities = entitiesOf(record, s.Offsets)
	}
	if record.Others == nil {
		return format.JSON(s) + "\n"
	}
	return "{" + record.Others() + strings.TrimPrefix(format.JSON(s), "{") + "\n"
}

func entitiesOf(record format.Record, offsets [][2]int) []entity {
	entities := []entity{}
	for _, span := range tagging.Spans(record.Labels[tagging.NER].Tags) {
		e := entity{Span: span, Text: strings.Join(record.Words[span.Start:span.End], " ")}
		if offsets != nil {
			e.Offsets = []int{offsets[span.Start][0], offsets[span.End-1][1]}
		}
		entities = append(entities, e)
	}
	return entities
}
