package corpus

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/columns"
	"github.com/polyview/polyview/corpus/internal/format/conllu"
	"github.com/polyview/polyview/corpus/internal/format/jsonl"
	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Prediction is a tag for each word of a sentence and, optionally, its probability.
type Prediction struct {
	Tags        []string  // relations for Dep
	Heads       []int     // for Dep only; 0 is the root, and words count from 1
	Confidences []float32 // for Dep, the head's probability times the relation's
}

// CheckWritable returns the error that Write would give for the file's layout,
// so that a caller can learn of it before running a model.
func (r *reading) CheckWritable(task Task) error {
	if r == nil {
		return fmt.Errorf("the corpus was not read from a file, so it has no layout to write")
	}
	_, err := r.survey.Targets(task)
	return err
}

// Write writes the file back, uncompressed, with a prediction for each sentence
// in place of its tags. The layout, encoding and tag scheme stay as they were.
// Plain text becomes word-and-tag columns for NER, and CoNLL-U for POS.
//
// For Dep, anything but JSON Lines becomes CoNLL-U. The enhanced graph belongs
// to the old trees, so DEPS is blanked and empty nodes become comments.
func (c *Corpus) Write(w io.Writer, task Task, predictions []Prediction) error {
	if err := c.CheckWritable(task); err != nil {
		return err
	}
	records, err := c.predicted(task, predictions)
	if err != nil {
		return err
	}
	text, err := c.filled(task, records, predictions)
	if err != nil {
		return err
	}
	if c.isFirst {
		text = c.document.Mark + text
	}
	text, err = c.document.Encoding.NewEncoder().String(text)
	if err != nil {
		return c.File.Errorf("a predicted tag can't be written in %s (%w); convert the file to UTF-8", c.File.Encoding, err)
	}
	_, err = io.WriteString(w, text)
	return err
}

// WriteJSONL writes a line of JSON for each sentence, in UTF-8: its words,
// labels and confidences and, for NER, its entities or, for Dep, its heads.
//
// For raw text and tokens it adds the line of the input, and where each word and
// entity starts and ends, in code points from the start of that line, cell or JSON string.
func (c *Corpus) WriteJSONL(w io.Writer, task Task, predictions []Prediction) error {
	records, err := c.predicted(task, predictions)
	if err == nil {
		_, err = io.WriteString(w, c.written(jsonl.Format, task, records))
	}
	return err
}

func (c *Corpus) written(as format.Format, task Task, records []format.Record) string {
	var out strings.Builder
	for i, record := range records {
		out.WriteString(as.Write(task, c.sentencesBefore+i+1, record))
	}
	return out.String()
}

// predicted checks the predictions, and gives each sentence its own.
func (c *Corpus) predicted(task Task, predictions []Prediction) ([]format.Record, error) {
	if len(predictions) != len(c.Sentences) {
		return nil, c.File.Errorf("%d predictions for %d sentences", len(predictions), len(c.Sentences))
	}
	records := make([]format.Record, len(predictions))
	for i, prediction := range predictions {
		if err := c.checkPrediction(task, i, prediction); err != nil {
			return nil, err
		}
		record := c.record(i)
		record.Tags, record.Heads, record.Confidences = prediction.Tags, nil, prediction.Confidences
		if task == NER {
			record.Tags = tagging.IOB2.Convert(record.Tags)
		} else if task == Dep {
			record.Heads = prediction.Heads
		}
		records[i] = record
	}
	return records, nil
}

func (c *Corpus) checkPrediction(task Task, sentence int, prediction Prediction) error {
	words, confidences := len(c.Sentences[sentence].Words), len(prediction.Confidences)
	if len(prediction.Tags) != words || confidences != 0 && confidences != words {
		return fmt.Errorf("%s: %d predicted tags and %d confidences for %d words", c.Place(sentence, 0), len(prediction.Tags), confidences, words)
	}
	for i, tag := range prediction.Tags {
		if tag == "" || strings.ContainsFunc(tag, unicode.IsSpace) || task == NER && !tagging.IsEntity(tag) {
			return fmt.Errorf("%s: the predicted tag %q is not valid for %s; check the model's labels", c.Place(sentence, i), tag, task)
		}
		if confidences > 0 && !(math.Abs(float64(prediction.Confidences[i])) <= math.MaxFloat32) {
			return fmt.Errorf("%s: the confidence is %v; check the model's weights", c.Place(sentence, i), prediction.Confidences[i])
		}
	}
	if task == Dep {
		return c.checkPredictedTree(sentence, prediction.Heads)
	}
	return nil
}

// filled returns the part's text with new labels in it or, where it has no place for them, a new text.
func (c *Corpus) filled(task Task, records []format.Record, predictions []Prediction) (string, error) {
	targets, _ := c.survey.Targets(task) // CheckWritable has the error
	if len(targets) == 0 {
		as := conllu.Format
		if task == NER {
			as = columns.Format
		}
		return strings.ReplaceAll(c.written(as, task, records), "\n", c.document.Newline()), nil
	}
	if len(records) != len(c.records) {
		return "", c.File.Errorf("%d predictions for the file's %d sentences", len(records), len(c.records))
	}
	var out strings.Builder
	for _, block := range c.blocks {
		count := len(block.Records)
		filling := format.Filling{Task: task, Records: records[:count]}
		for _, target := range targets {
			change, err := c.change(task, target, block, predictions[:count])
			if err != nil {
				return "", err
			}
			filling.Changes = append(filling.Changes, change)
		}
		out.WriteString(block.Fill(filling))
		records, predictions = records[count:], predictions[count:]
	}
	return out.String(), nil
}

// change spells a block's predictions as the field spells its values.
func (c *Corpus) change(task Task, field *survey.Field, block format.Block, predictions []Prediction) (format.Change, error) {
	change := format.Change{Field: field.Field, Numbers: field.Role == format.Head}
	var converted []string
	for _, prediction := range predictions {
		if field.Role != format.Head {
			change.Values, converted = append(change.Values, prediction.Tags...), append(converted, field.Scheme.Scheme().Convert(prediction.Tags)...)
			continue
		}
		for _, head := range prediction.Heads {
			change.Values = append(change.Values, strconv.Itoa(head))
		}
	}
	// The file's own tags come back as they are, an I- that opens an entity included.
	if old, _ := block.Values(field.Field); task == NER && !slices.Equal(old, change.Values) {
		change.Values = converted
	}
	if field.Names == nil || !field.Numbered.Holds() {
		return change, nil
	}
	for i, tag := range change.Values {
		number := slices.Index(field.Names, tag)
		if number < 0 {
			return change, c.File.ErrorAt(block.Records[0].Line, "the predicted tag %q is not in --tag-names; add it there, or leave the flag out to write names", tag)
		}
		change.Values[i], change.Numbers = strconv.Itoa(number), true
	}
	return change, nil
}
