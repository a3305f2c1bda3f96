package format

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Record is a sentence, with all that a file may say about it.
type Record struct {
	Words  []string
	Labels map[tagging.Task]tagging.Prediction // for writing; entity tags are IOB2

	Line  int             // of the first word, from 1
	Lines []int           // of each word, where a word has a line of its own
	Text  string          // that the words were split from, or nothing
	Start int             // of Text, in code points from the start of its line, cell or JSON string
	Fused []tagging.Fused // the multiword tokens of Text

	Wording *tagging.Wording // of a sentence that was read from a treebank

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

// Add appends a token, which is one word unless it has several.
func (r *Record) Add(token string, several []string) {
	if several == nil {
		r.Words = append(r.Words, token)
		return
	}
	r.Fused = append(r.Fused, tagging.Fused{Start: len(r.Words), End: len(r.Words) + len(several), Text: token})
	r.Words = append(r.Words, several...)
}

// Offsets returns where each word starts and ends, counted as Start is, or nil unless Text has the words.
// The words of a multiword token share out its characters, so offsets never overlap.
func (r Record) Offsets() [][2]int {
	offsets := make([][2]int, 0, len(r.Words))
	rest, position := r.Text, r.Start
	for _, token := range tagging.Tokens(r.Words, r.Fused) {
		gap, after, found := strings.Cut(rest, token.Text)
		if !found {
			return nil
		}
		start := position + utf8.RuneCountInString(gap)
		rest, position = after, start+utf8.RuneCountInString(token.Text)
		offsets = appendShares(offsets, token, start)
	}
	return offsets
}

// appendShares gives each word but the first its own spelling where the token has that, and otherwise one character, while they last.
func appendShares(offsets [][2]int, token tagging.Token, start int) [][2]int {
	first, rest := len(offsets), token.Text
	offsets = append(offsets, make([][2]int, len(token.Words))...)
	for i := len(token.Words) - 1; i > 0; i-- {
		end, word := start+utf8.RuneCountInString(rest), token.Words[i]
		if !strings.HasSuffix(rest, word) {
			word = rest[max(0, strings.LastIndexFunc(rest, func(r rune) bool { return !unicode.IsMark(r) })):]
		}
		if len(word) < len(rest) {
			rest = strings.TrimSuffix(rest, word)
		}
		offsets[first+i] = [2]int{start + utf8.RuneCountInString(rest), end}
	}
	offsets[first] = [2]int{start, start + utf8.RuneCountInString(rest)}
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
		r.Text, r.Fused = strings.Join(r.Words, " "), nil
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
