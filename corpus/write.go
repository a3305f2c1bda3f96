package corpus

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Prediction is a tag for each word of a sentence and, optionally, its probability.
type Prediction struct {
	Tags        []string  // relations for Dep
	Heads       []int     // for Dep only; 0 is the root, and words count from 1
	Confidences []float32 // for Dep, the head's probability times the relation's
}

// CheckWritable returns the error that Write would give for the file's layout,
// so that a caller can learn of it before running a model.
func (c *Corpus) CheckWritable(task Task) error {
	if c.style.encoding == nil {
		return c.File.errorf("the corpus was not read from a file, so it has no layout to write")
	}
	if c.table == nil {
		return nil
	}
	if task == Dep {
		return c.table.checkTreeColumns()
	}
	_, err := c.table.tagColumn(task)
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
	if err := c.checkPredictions(task, predictions); err != nil {
		return err
	}
	var text string
	var err error
	switch {
	case c.keys != nil:
		text, err = c.fillRecords(task, predictions)
	case task == Dep && c.format == FormatCoNLLU:
		text, err = c.reattach(predictions)
	case task != Dep && c.table != nil:
		text, err = c.retag(task, predictions)
	case task == NER:
		text = strings.ReplaceAll(c.asColumns(predictions), "\n", c.style.newline())
	default:
		text = strings.ReplaceAll(c.asCoNLLU(task, predictions), "\n", c.style.newline())
	}
	if err != nil {
		return err
	}
	if text, err = c.style.encoding.NewEncoder().String(c.style.mark + text); err != nil {
		return c.File.errorf("a predicted tag can't be written in %s (%w); convert the file to UTF-8", c.File.Encoding, err)
	}
	_, err = io.WriteString(w, text)
	return err
}

func (c *Corpus) checkPredictions(task Task, predictions []Prediction) error {
	if len(predictions) != len(c.Sentences) {
		return c.File.errorf("%d predictions for %d sentences", len(predictions), len(c.Sentences))
	}
	for i, prediction := range predictions {
		words, confidences := len(c.Sentences[i].Words), len(prediction.Confidences)
		if len(prediction.Tags) != words || confidences != 0 && confidences != words {
			return c.File.errorAt(c.Sentences[i].Line, "%d predicted tags and %d confidences for %d words", len(prediction.Tags), confidences, words)
		}
		for j, tag := range prediction.Tags {
			if tag == "" || strings.ContainsFunc(tag, unicode.IsSpace) || task == NER && !isEntityTag(tag) {
				return fmt.Errorf("%s: the predicted tag %q is not valid for %s; check the model's labels", c.Place(i, j), tag, task)
			}
		}
		if task == Dep {
			if err := c.checkPredictedTree(i, prediction.Heads); err != nil {
				return err
			}
		}
	}
	return nil
}

// retag returns a table's text with the predictions in its slots.
func (c *Corpus) retag(task Task, predictions []Prediction) (string, error) {
	t := c.table
	column, err := t.tagColumn(task)
	if err != nil {
		return "", err
	}
	if len(predictions) != len(c.rows) {
		return "", t.file.errorf("%d predictions for the file's %d sentences", len(predictions), len(c.rows))
	}
	fileScheme := iob2
	if column != noColumn {
		fileScheme = t.columns[column].scheme.scheme()
	}
	var edits []edit
	if column == noColumn && t.sheet != nil {
		edits = t.sheet.widen(c.wordlessRows, task)
	}
	for i, rows := range c.rows {
		tags := predictions[i].Tags
		// The file's own tags come back as they are, an I- that opens an entity included.
		if task == NER && !slices.Equal(tags, t.tags(task, column, rows)) {
			tags = fileScheme.convert(tags)
		}
		for j, row := range rows {
			slot, tag := t.slot(task, column, row), tags[j]
			if slot.text == tag && slot.lead == "" {
				continue
			}
			if t.sheet != nil {
				tag = t.sheet.asCell(tag, slot.cell)
			}
			edits = append(edits, slot.replacedBy(slot.lead+tag))
		}
	}
	return edited(c.text, edits), nil
}

func (c *Corpus) asColumns(predictions []Prediction) string {
	var out strings.Builder
	for i, sentence := range c.Sentences {
		for j, tag := range iob2.convert(predictions[i].Tags) {
			out.WriteString(sentence.Words[j] + "\t" + tag + "\n")
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (c *Corpus) asCoNLLU(task Task, predictions []Prediction) string {
	var out strings.Builder
	for i, sentence := range c.Sentences {
		rest := strings.Join(sentence.Words, " ")
		if c.table == nil {
			rest = c.passages[i].text
		}
		fmt.Fprintf(&out, "# sent_id = %d\n# text = %s\n", c.sentencesBefore+i+1, rest)
		for j, word := range sentence.Words {
			_, rest, _ = strings.Cut(rest, word)
			misc := placeholder
			if j+1 < len(sentence.Words) && strings.HasPrefix(rest, sentence.Words[j+1]) {
				misc = "SpaceAfter=No"
			}
			upos, head, relation := predictions[i].Tags[j], placeholder, placeholder
			if task == Dep {
				upos, head, relation = placeholder, strconv.Itoa(predictions[i].Heads[j]), predictions[i].Tags[j]
			}
			fmt.Fprintf(&out, "%d\t%s\t_\t%s\t_\t_\t%s\t%s\t_\t%s\n", j+1, word, upos, head, relation, misc)
		}
		out.WriteString("\n")
	}
	return out.String()
}
