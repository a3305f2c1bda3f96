package corpus

import (
	"strconv"
	"strings"
)

// Unusable says which lines ReadPredictions has left open, wholly or in part, because of a mistake in them. It is nil if there are none.
func (c *Corpus) Unusable() error { return c.unusable }

// ReadPredictions reads what another system wrote, in any format. It asks little of the labels:
// one that is missing or is no tag is Open, a head outside its sentence is OpenHead, and heads need
// not form a tree. A sentence has Confidences if the file has any; a word without one has 0 there.
func ReadPredictions(file File, task Task) (*Corpus, []Prediction, error) {
	c, err := readFor(file, task, lenient, true)
	if err != nil {
		return nil, nil, err
	}
	predictions := make([]Prediction, len(c.Sentences))
	for i, sentence := range c.Sentences {
		predictions[i] = Prediction{Tags: sentence.Tags, Heads: sentence.Heads}
	}
	field := c.survey.Confidences()
	if field == nil {
		return c, predictions, nil
	}
	written, _ := c.values(field) // what is amiss has no confidence
	for i, values := range written {
		predictions[i].Confidences = make([]float32, len(values))
		for j, value := range values {
			if value == "" || value == "_" || value == "null" {
				continue
			}
			// A spreadsheet may have a decimal comma.
			confidence, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 32)
			if err != nil || !(confidence >= 0 && confidence <= 1) {
				return nil, nil, file.ErrorAt(c.lineOf(i, j), "the confidence %.20q in %s is not a number from 0 to 1; give probabilities, or leave them out", value, field.Column)
			}
			predictions[i].Confidences[j] = float32(confidence)
		}
	}
	return c, predictions, nil
}
