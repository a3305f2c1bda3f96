package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Pasted is a server's page: a form for a text, and what a model makes of it. It shows every word whole.
type Pasted struct {
	Task corpus.Task
	Text string
	// Problem says why the text has no predictions.
	Problem string
	// Predictions has one for each sentence of Passage.
	Passage     corpus.Passage
	Predictions []corpus.Prediction
}

// PastedPolicy is the Content-Security-Policy to send with the page. A tree needs style attributes.
const PastedPolicy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// PastedField names the form's one field, and is the query of the address that it is posted to.
const PastedField = "text"

// markedSentence is running text, in which the browser orders the words itself.
type markedSentence struct {
	Direction direction
	Stretches []stretch
}

// stretch is an entity, or with no Type the text between two.
type stretch struct {
	Text, Type, Tooltip string
	Colour              int
}

// Write writes the page.
func (p Pasted) Write(w io.Writer) error {
	page := struct {
		Pasted
		Title, Field string
		Marked       []markedSentence
		Entities     int
		Examples     []example
	}{Pasted: p, Title: taskNames[p.Task], Field: PastedField}
	if p.Task == corpus.NER {
		page.Marked, page.Entities = p.marked()
	} else {
		page.Examples = p.examples()
	}
	return writePage(w, "pasted.html", page)
}

func (p Pasted) examples() (examples []example) {
	for i, words := range p.Passage.Sentences() {
		predicted := p.Predictions[i]
		e := newExample(i+1, words, func(word int) exampleWord {
			w := exampleWord{Text: whole(words[word]), Tooltip: confidenceIn(predicted, word, word+1), Source: -1}
			if p.Task != corpus.Dep {
				w.Predicted = predicted.Tags[word]
			}
			return w
		})
		if p.Task == corpus.Dep {
			e.Tree, e.Phrases = newTree(e, corpus.Sentence{}, predicted), nil
		}
		examples = append(examples, e)
	}
	return examples
}

func (p Pasted) marked() (sentences []markedSentence, entities int) {
	text := []rune(p.Passage.Text)
	var types []string
	for i, words := range p.Passage.Sentences() {
		offsets, sentence := p.Passage.Offsets(i), markedSentence{Direction: sentenceDirection(words)}
		written := offsets[0][0]
		extend := func(end int, next stretch) {
			next.Text, written = whole(string(text[written:end])), end
			sentence.Stretches = append(sentence.Stretches, next)
		}
		for _, entity := range corpus.Spans(p.Predictions[i].Tags) {
			if !slices.Contains(types, entity.Type) {
				types = append(types, entity.Type)
			}
			extend(offsets[entity.Start][0], stretch{})
			extend(offsets[entity.End-1][1], stretch{
				Type: entity.Type, Colour: slices.Index(types, entity.Type), Tooltip: confidenceIn(p.Predictions[i], entity.Start, entity.End),
			})
			entities++
		}
		extend(offsets[len(words)-1][1], stretch{})
		sentences = append(sentences, sentence)
	}
	return sentences, entities
}

func confidenceIn(predicted corpus.Prediction, first, end int) string {
	return fmt.Sprintf("confidence %.2f", MeanConfidence(predicted, first, end))
}

// MeanConfidence is that of the words from first up to end.
func MeanConfidence(predicted corpus.Prediction, first, end int) float32 {
	var sum float32
	for _, confidence := range predicted.Confidences[first:end] {
		sum += confidence
	}
	return sum / float32(end-first)
}
