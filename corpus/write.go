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
	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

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
// For Dep, a file without a place for trees becomes CoNLL-U. The enhanced graph belongs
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
	if err != nil {
		return err
	}
	writer, err := NewWriter(w, FormatJSONL, task)
	if err != nil {
		return err
	}
	return writer.Write(records...)
}

// predicted checks the predictions, and gives each sentence its own.
func (c *Corpus) predicted(task Task, predictions []Prediction) ([]Record, error) {
	if len(predictions) != len(c.Sentences) {
		return nil, c.File.Errorf("%d predictions for %d sentences", len(predictions), len(c.Sentences))
	}
	records := make([]Record, len(predictions))
	for i, prediction := range predictions {
		if word, err := checkLabels(task, c.Sentences[i].Words, prediction, false); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Place(i, word), err)
		}
		if task == NER {
			prediction.Tags = tagging.IOB2.Convert(prediction.Tags)
		}
		records[i] = c.record(i)
		records[i].Guess = renewedGuess(records[i].Guess, task, prediction)
		records[i].Labels = map[Task]Prediction{task: prediction}
	}
	return records, nil
}

// checkLabels returns the first word whose label can't be written.
func checkLabels(task Task, words []string, labels Prediction, mayBeOpen bool) (word int, err error) {
	confidences := len(labels.Confidences)
	if len(labels.Tags) != len(words) || confidences != 0 && confidences != len(words) {
		return 0, fmt.Errorf("%d predicted tags and %d confidences for %d words", len(labels.Tags), confidences, len(words))
	}
	if word, err := checkMorphology(words, labels.Morphology); err != nil {
		return word, err
	}
	for i, tag := range labels.Tags {
		isValid := tag != "" && !strings.ContainsFunc(tag, unicode.IsSpace)
		if task == NER {
			isValid = tagging.IsEntity(tag) || tag == Open && mayBeOpen
		}
		if !isValid {
			return i, fmt.Errorf("the predicted tag %q is not valid for %s; check the model's labels", tag, task)
		}
		if confidences > 0 && !(math.Abs(float64(labels.Confidences[i])) <= math.MaxFloat32) {
			return i, fmt.Errorf("the confidence is %v; check the model's weights", labels.Confidences[i])
		}
	}
	if task != Dep {
		return 0, nil
	}
	if len(labels.Heads) != len(words) {
		return 0, fmt.Errorf("%d predicted heads for %d words", len(labels.Heads), len(words))
	}
	word, problem := predictedTreeProblem(labels.Heads)
	if mayBeOpen {
		word, problem = headProblem(labels.Heads)
	}
	if problem != "" {
		return word, fmt.Errorf("the predicted heads are not a tree: %.40q %s", words[word], problem)
	}
	return 0, nil
}

// filled returns the part's text with new labels in it or, where it has no place for them, a new text.
func (c *Corpus) filled(task Task, records []format.Record, predictions []Prediction) (string, error) {
	targets, _ := c.survey.Targets(task) // CheckWritable has the error
	if len(targets) == 0 {
		var text strings.Builder
		writer, _ := NewWriter(&text, "", task) // the default holds any task
		writer.count = c.sentencesBefore
		err := writer.Write(records...)
		return strings.ReplaceAll(text.String(), "\n", c.document.Newline()), err
	}
	if len(records) != len(c.records) {
		return "", c.File.Errorf("%d predictions for the file's %d sentences", len(records), len(c.records))
	}
	var out strings.Builder
	for _, block := range c.blocks {
		count := len(block.Records)
		filling := format.Filling{Task: task, Records: records[:count], Changes: c.morphologyChanges(task, predictions[:count])}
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
	if len(predictions) == 0 {
		return change, nil
	}
	var converted []string
	for _, prediction := range predictions {
		values := prediction.Tags
		if field.Role == format.Head {
			values = prediction.WrittenHeads(Open)
		} else if task == NER {
			converted = append(converted, field.Entities.Write(values)...)
		}
		change.Values = append(change.Values, values...)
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
