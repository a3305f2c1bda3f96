package format

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Record is a sentence, with all that a file may say about it.
type Record struct {
	Words  []string
	Labels map[tagging.Task]tagging.Prediction // for writing; entity tags are IOB2

	Line  int    // of the first word, from 1
	Lines []int  // of each word, where a word has a line of its own
	Text  string // that the words were split from, or nothing
	Start int    // of Text, in code points from the start of its line, cell or JSON string

	File   string        // is named only where several are written together
	Others func() string // the other members of its JSON object, each with a comma after it; may be nil

	// Unreviewed says that the file itself shows that no person has submitted the sentence's labels.
	Unreviewed bool
	// MayBeUnseen says that the tool exports a text that nobody has opened just as one without entities.
	MayBeUnseen bool
	// Guess is the checksum of the labels that a model gave, if they went out to be corrected.
	// A format that has a place for it writes it under GuessKey, and reads it back.
	Guess string
}

// GuessKey names the column, key or comment that holds Record.Guess.
const GuessKey = "guess_checksum"

// Offsets returns where each word starts and ends, counted as Start is, or nil unless Text has the words.
func (r Record) Offsets() [][2]int {
	offsets := make([][2]int, len(r.Words))
	rest, position := r.Text, r.Start
	for i, word := range r.Words {
		gap, after, found := strings.Cut(rest, word)
		if !found {
			return nil
		}
		start := position + utf8.RuneCountInString(gap)
		rest, position = after, start+utf8.RuneCountInString(word)
		offsets[i] = [2]int{start, position}
	}
	return offsets
}

// Only returns the record's labels if they are for a single task.
func (r Record) Only() (task tagging.Task, labels tagging.Prediction) {
	if len(r.Labels) == 1 {
		for task, labels := range r.Labels {
			return task, labels
		}
	}
	return "", tagging.Prediction{}
}

// Alone returns the record as the whole of a text: its own, or else its words with spaces between.
func (r Record) Alone() Record {
	r.Start = 0
	if r.Offsets() == nil {
		r.Text = strings.Join(r.Words, " ")
	}
	return r
}

// JSON spells a value that is made of strings and finite numbers.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // such a value can't fail
	return strings.TrimSuffix(out.String(), "\n")
}
