package corpus

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// wordOffsetsKey is added to a line of raw text, whose own "offsets" may mean something else.
const wordOffsetsKey = "token_offsets"

// fillRecords returns the text of JSON Lines with the predictions under their keys.
func (c *Corpus) fillRecords(task Task, predictions []Prediction) (string, error) {
	count := 0
	for _, r := range c.records {
		count += r.sentences
	}
	if len(predictions) != count {
		return "", c.File.errorf("%d predictions for the file's %d sentences", len(predictions), count)
	}
	var edits []edit
	first := 0
	for _, r := range c.records {
		editor := recordEditor{record: r}
		if c.keys.holdsText {
			c.setWords(&editor, first)
		}
		if err := c.setLabels(&editor, task, predictions[first:][:r.sentences]); err != nil {
			return "", err
		}
		edits, first = append(edits, editor.edits...), first+r.sentences
	}
	return edited(c.text, edits), nil
}

// setWords adds the words of a line's raw text, whose sentences start at the first.
func (c *Corpus) setWords(e *recordEditor, first int) {
	var words, offsets []string
	var starts []int
	for i := first; i < first+e.sentences; i++ {
		starts, words = append(starts, len(words)), append(words, c.Sentences[i].Words...)
		for _, offset := range c.offsets(i) {
			offsets = append(offsets, e.join(numerals(offset[:])))
		}
	}
	key := wordKeys[0]
	if c.keys.tally(key) != nil { // it is something else, such as a count
		key = wordKeys[1]
	}
	e.set(key, e.join(quoted(words)))
	e.set(wordOffsetsKey, e.join(offsets))
	e.set(startsKey, e.join(numerals(starts)))
}

func (c *Corpus) setLabels(e *recordEditor, task Task, predictions []Prediction) error {
	k := c.keys
	key, _ := k.labelKey(task)
	fileScheme, tally := iob2, k.tally(key)
	if tally != nil {
		fileScheme = tally.scheme.scheme()
	}
	var tags []string
	var heads []int
	for _, prediction := range predictions {
		if heads = append(heads, prediction.Heads...); task == NER {
			prediction.Tags = fileScheme.convert(prediction.Tags)
		}
		tags = append(tags, prediction.Tags...)
	}
	if task == Dep {
		headKey, _ := k.firstPresent(headKeys)
		e.setList(headKey, numerals(heads), numerals(heads))
	}
	written := quoted(tags)
	if task != Dep && k.tagNames != nil && tally != nil && tally.numbers.holds() {
		for i, tag := range tags {
			number := slices.Index(k.tagNames, tag)
			if number < 0 {
				return k.file.errorAt(e.line, "the predicted tag %q is not in --tag-names; add it there, or leave the flag out to write names", tag)
			}
			written[i] = strconv.Itoa(number)
		}
		tags = written
	}
	changed := e.setList(key, tags, written)
	if key == labelsKey && k.words == "words" && len(predictions) == 1 {
		return e.refresh(task, predictions[0], changed)
	}
	return nil
}

// refresh keeps the other keys of WriteJSONL's lines true to their new labels.
func (e *recordEditor) refresh(task Task, prediction Prediction, labelsChanged bool) error {
	var offsets [][2]int
	if value, found := e.member(offsetsKey); found && (json.Unmarshal([]byte(value.text), &offsets) != nil || len(offsets) != len(e.words)) {
		offsets = nil
	}
	fresh := newJSONSentence(task, e.words, prediction, offsets)
	stale := map[string]any{}
	if labelsChanged || len(fresh.Confidences) > 0 {
		stale[confidencesKey] = fresh.Confidences
	}
	if labelsChanged && task == NER {
		stale[entitiesKey] = fresh.Entities
	}
	for key, value := range stale {
		if _, found := e.member(key); found {
			text, err := marshal(value)
			if err != nil {
				return err
			}
			e.set(key, text)
		}
	}
	return nil
}

// recordEditor gathers the changes to one line.
type recordEditor struct {
	record
	edits []edit
}

func (e *recordEditor) punctuation(mark string) string {
	if e.spaced {
		return mark + " "
	}
	return mark
}

func (e *recordEditor) join(items []string) string {
	return "[" + strings.Join(items, e.punctuation(",")) + "]"
}

func (e *recordEditor) set(key, value string) {
	if old, found := e.member(key); found {
		e.edits = append(e.edits, old.replacedBy(value))
		return
	}
	e.edits = append(e.edits, edit{e.end, e.end, e.punctuation(",") + quoted([]string{key})[0] + e.punctuation(":") + value})
}

// setList leaves a list as it is written if it already has the items.
func (e *recordEditor) setList(key string, items, written []string) (changed bool) {
	if old, count, err := e.list(key, len(items)); err == nil && count == len(items) && slices.Equal(old, items) {
		return false
	}
	e.set(key, e.join(written))
	return true
}

func quoted(items []string) []string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i], _ = marshal(item) // never fails for a string
	}
	return written
}

func numerals(numbers []int) []string {
	written := make([]string, len(numbers))
	for i, number := range numbers {
		written[i] = strconv.Itoa(number)
	}
	return written
}
