package jsonl

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// tokenKeys says where spaCy's tokens have what other files have as a list. A list on the same line comes first.
var tokenKeys = map[string]string{"upos": "pos", "head": "head", "deprel": "dep"}

func (l *textLine) firstToken() gjson.Result { return l.Get(l.reader.words).Get("0") }

func (l *textLine) hasTokenValues(field format.Field) bool {
	key, isKnown := tokenKeys[field.Name]
	return isKnown && l.firstToken().Get(key).Exists()
}

// position is where a word is on its line. Words count from 1.
type position struct{ sentence, word int }

// tokenValues takes each word's value from the token at its offsets. Tokens that are blank are no words.
func (l *textLine) tokenValues(field format.Field) ([]string, error) {
	tokens, indices := l.Get(l.reader.words).Array(), map[[2]int]int{}
	for i, token := range tokens {
		indices[[2]int{int(token.Get("start").Int()), int(token.Get("end").Int())}] = i
	}
	var order []int
	positions := map[int]position{} // by token
	for sentence, record := range l.records {
		for word, offsets := range record.Offsets() {
			token, found := indices[offsets]
			if !found {
				return nil, l.reader.file.BadRow(l.Number, "the word %.40q is none of spaCy's tokens; save each document with Doc.to_json, and leave its text as it is", record.Words[word])
			}
			order, positions[token] = append(order, token), position{sentence, word + 1}
		}
	}
	values := make([]string, len(order))
	for i, token := range order {
		value := tokens[token].Get(tokenKeys[field.Name])
		switch values[i] = value.String(); {
		case field.Role == format.Head && value.Type == gjson.Number:
			values[i] = headOf(positions[token], positions[int(value.Int())])
		case field.Role == format.Relation && strings.EqualFold(value.Str, "root"):
			values[i] = "root"
		}
	}
	return values, nil
}

// headOf numbers a head as CoNLL-U does. In spaCy, the root is its own head.
func headOf(word, head position) string {
	switch {
	case head == word:
		return "0"
	case head.word == 0 || head.sentence != word.sentence:
		return tagging.Open
	}
	return strconv.Itoa(head.word)
}
