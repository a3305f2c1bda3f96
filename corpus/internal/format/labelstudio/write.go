package labelstudio

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/spans"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// The names that Config gives to its parts.
const labelsName, textName = "label", "text"

// Config returns the labelling configuration for written tasks with the given types of entity.
func Config(types []string) string {
	var labels strings.Builder
	for _, name := range types {
		fmt.Fprintf(&labels, "    <Label value=\"%s\"/>\n", html.EscapeString(name))
	}
	return fmt.Sprintf("<View>\n  <Labels name=%q toName=%q>\n%s  </Labels>\n  <Text name=%[2]q value=\"$text\"/>\n</View>\n", labelsName, textName, &labels)
}

type newTask struct {
	Data struct {
		Text   string   `json:"text"`
		Tokens []string `json:"tokens"` // come back in the export, so that the words stay as they were
		Guess  string   `json:"guess_checksum,omitempty"`
	} `json:"data"`
	Predictions []prediction `json:"predictions,omitempty"`
}

type prediction struct {
	ModelVersion string   `json:"model_version"`
	Result       []region `json:"result"`
}

type region struct {
	ID    string      `json:"id"`
	From  string      `json:"from_name"`
	To    string      `json:"to_name"`
	Type  string      `json:"type"`
	Score json.Number `json:"score,omitempty"`
	Value value       `json:"value"`
}

type value struct {
	Start  int      `json:"start"`
	End    int      `json:"end"`
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
}

func predicted(text string, records []format.Record, from, to string) []prediction {
	regions := []region{}
	for i, span := range spans.Of(text, records, spans.CodePoints) {
		regions = append(regions, region{fmt.Sprint("r", i+1), from, to, "labels", json.Number(span.Score), value{span.Start, span.End, span.Text, []string{span.Type}}})
	}
	return []prediction{{"polyview", regions}}
}

func write(number int, record format.Record) string {
	var t newTask
	record = record.Alone()
	t.Data.Text, t.Data.Tokens, t.Data.Guess = record.Text, record.Words, record.Guess
	if _, isLabeled := record.Labels[tagging.NER]; isLabeled {
		t.Predictions = predicted(record.Text, []format.Record{record}, labelsName, textName)
	}
	if number == 1 {
		return "\n" + format.JSON(t)
	}
	return ",\n" + format.JSON(t)
}

// fill leaves a person's annotations as they are. It keeps the names that the task's project gives to its parts.
func (t *task) fill(filling format.Filling) string {
	old := t.result.Get(`#(type=="labels")`)
	from, to := cmp.Or(old.Get("from_name").Str, labelsName), cmp.Or(old.Get("to_name").Str, textName)
	return t.Edited(t.Set(predictions, format.JSON(predicted(t.text.Text, filling.Records, from, to))))
}
