package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
)

const example = `{"inputs": "Ada lives in Lugo."}`

// body is a request as it is sent.
type body struct {
	Inputs json.RawMessage `json:"inputs"`
	Words  json.RawMessage `json:"words"`
	Format string          `json:"format"`
	// SentencePerLine ends the sentences of Inputs at line breaks only.
	SentencePerLine bool `json:"sentence_per_line"`

	// Hugging Face's clients add these.
	Parameters struct {
		Aggregation string   `json:"aggregation_strategy"`
		Ignored     []string `json:"ignore_labels"`
		// Stride makes transformers read all of a long text, which is always done here.
		Stride uint `json:"stride"`
	} `json:"parameters"`
	Options json.RawMessage `json:"options"`
}

// request is one that has been understood.
type request struct {
	passages []corpus.Passage
	isList   bool
	conllu   bool
	ignored  map[string]bool // labels to leave out of the answer
}

func parseRequest(content []byte, task corpus.Task, splitting *corpus.Splitting) (request, error) {
	b, err := decode(content)
	switch {
	case err != nil:
		return request{}, err
	case (b.Inputs == nil) == (b.Words == nil):
		return request{}, fmt.Errorf(`give raw text in "inputs" or split words in "words", as in %s`, example)
	case !slices.Contains([]string{"", "json", "conllu"}, b.Format):
		return request{}, fmt.Errorf(`"format" must be json or conllu, not %.40q`, b.Format)
	case b.Parameters.Aggregation == "none":
		return request{}, errors.New(`the answer has whole words, never pieces; leave out "aggregation_strategy"`)
	case (task == corpus.Dep || b.Format == "conllu") && slices.ContainsFunc(b.Parameters.Ignored, func(label string) bool { return label != labels.Outside }):
		return request{}, errors.New(`a tree or CoNLL-U needs every word; leave out "ignore_labels"`)
	}
	r := request{conllu: b.Format == "conllu", ignored: map[string]bool{}}
	r.ignored[labels.Outside] = task == corpus.NER && b.Parameters.Ignored == nil // A list replaces this default, even an empty one.
	for _, label := range b.Parameters.Ignored {
		r.ignored[label] = true
	}
	if b.Words != nil {
		r.passages, r.isList, err = passagesOf(b.Words, `"words" must be a list of strings, or a list of such lists`, corpus.JoinWords)
		return r, err
	}
	if b.SentencePerLine {
		splitting = splitting.ByLine()
	}
	split := func(name, text string) (corpus.Passage, error) { return corpus.SplitText(name, text, splitting) }
	r.passages, r.isList, err = passagesOf(b.Inputs, `"inputs" must be a string or a list of strings; split words go in "words"`, split)
	return r, err
}

func decode(content []byte) (b body, err error) {
	if !utf8.Valid(content) {
		return b, errors.New("the request is not UTF-8")
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage))); found {
		return b, fmt.Errorf("the request is not JSON, at byte %d: %w; send one such as %s", syntax.Offset, syntax, example)
	}
	strict := json.NewDecoder(bytes.NewReader(content))
	strict.DisallowUnknownFields()
	if err := strict.Decode(&b); err != nil {
		return b, fmt.Errorf("%w; send a request such as %s", err, example)
	}
	return b, nil
}

// passagesOf takes one item or a list of them.
func passagesOf[Item any](value json.RawMessage, otherwise string, read func(name string, item Item) (corpus.Passage, error)) (passages []corpus.Passage, isList bool, err error) {
	items := make([]Item, 1)
	if json.Unmarshal(value, &items[0]) != nil {
		items, isList = nil, true
		err = json.Unmarshal(value, &items)
	}
	if err != nil || string(value) == "null" {
		return nil, false, errors.New(otherwise)
	}
	for i, item := range items {
		passage, err := read(fmt.Sprint("input ", i+1), item)
		if err != nil {
			return nil, false, err
		}
		passages = append(passages, passage)
	}
	return passages, isList, nil
}
