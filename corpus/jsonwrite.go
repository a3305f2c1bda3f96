package corpus

import (
	"encoding/json"
	"io"
	"strings"
)

type jsonSentence struct {
	Words       []string     `json:"words"`
	Labels      []string     `json:"labels"`
	Heads       []int        `json:"heads,omitempty"`
	Confidences []float32    `json:"confidences,omitempty"`
	Entities    []jsonEntity `json:"entities,omitzero"`
	Line        int          `json:"line,omitempty"`
	Offsets     [][2]int     `json:"offsets,omitempty"`
}

type jsonEntity struct {
	Span
	Text    string `json:"text"`
	Offsets []int  `json:"offsets,omitempty"`
}

// WriteJSONL writes a line of JSON for each sentence, in UTF-8: its words,
// labels and confidences and, for NER, its entities or, for Dep, its heads.
//
// For raw text and tokens it adds the line of the input, and where each word and
// entity starts and ends, in code points from the start of that line, cell or JSON string.
func (c *Corpus) WriteJSONL(w io.Writer, task Task, predictions []Prediction) error {
	if err := c.checkPredictions(task, predictions); err != nil {
		return err
	}
	encoder := newEncoder(w)
	for i, sentence := range c.Sentences {
		written := newJSONSentence(task, sentence.Words, predictions[i], c.offsets(i))
		if written.Offsets != nil {
			written.Line = sentence.Line
		}
		if err := encoder.Encode(written); err != nil {
			return err
		}
	}
	return nil
}

// offsets returns nil unless the sentence was split from text. A caller may have replaced it.
func (c *Corpus) offsets(sentence int) [][2]int {
	if len(c.passages) != len(c.Sentences) || c.passages[sentence].line != c.Sentences[sentence].Line {
		return nil
	}
	return c.passages[sentence].offsets(c.Sentences[sentence].Words)
}

func newJSONSentence(task Task, words []string, prediction Prediction, offsets [][2]int) jsonSentence {
	s := jsonSentence{Words: words, Labels: prediction.Tags, Confidences: prediction.Confidences, Offsets: offsets}
	if task == Dep {
		s.Heads = prediction.Heads
	}
	if task != NER {
		return s
	}
	s.Labels, s.Entities = iob2.convert(s.Labels), []jsonEntity{}
	for _, span := range Spans(s.Labels) {
		entity := jsonEntity{Span: span, Text: strings.Join(words[span.Start:span.End], " ")}
		if offsets != nil {
			entity.Offsets = []int{offsets[span.Start][0], offsets[span.End-1][1]}
		}
		s.Entities = append(s.Entities, entity)
	}
	return s
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

func marshal(value any) (string, error) {
	var out strings.Builder
	err := newEncoder(&out).Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}
