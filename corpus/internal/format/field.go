package format

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Column is a column of a table, or a key of JSON Lines.
type Column struct {
	Holds  string `json:"holds"`            // such as "words", "sentence ids" or "ner labels"
	Number int    `json:"number,omitempty"` // from 1; 0 for a key
	Name   string `json:"name,omitempty"`   // the key, or its name in a header
}

// String names the column as messages do.
func (c Column) String() string {
	switch {
	case c.Number == 0:
		return fmt.Sprintf("%q", c.Name)
	case c.Name == "":
		return fmt.Sprintf("column %d", c.Number)
	}
	return fmt.Sprintf("column %d (%.40q)", c.Number, c.Name)
}

// Flag names the column as --columns does.
func (c Column) Flag() string {
	if c.Number == 0 {
		return c.Name
	}
	return fmt.Sprint(c.Number)
}

// Field is a column or key with a value for each word.
type Field struct {
	Column
	Role   Role
	Names  []string // of its numbers
	Remedy string   // for a word that lacks its value, where the usual advice won't do
	Doubt  error    // why its values may not be the labels that a person meant
}

// Values wraps these.
var (
	ErrMissing = errors.New("is missing")
	ErrOther   = errors.New("is not a list of spans") // so the field is for something else, and must be left alone
)

// Role is what a file, or the user, says of a column.
type Role int

const (
	NoRole Role = iota
	Word
	Text     // words or raw text
	Sentence // ids or raw text
	Document
	Number // of the row, the word or the sentence
	Entity
	Universal
	POS
	AnyTag
	Head
	Relation
	Confidence
	Gold
	Predicted
	Spans    // entities by their characters
	Reviewed // spans that a person has submitted, which count even if there are none
	Named    // by --columns
)

const (
	numbered = `(id|#|no|nr|num|number|idx|index)`
	ofTags   = `(ner|u?pos)?(tags?|labels?)?`
)

var (
	nameNoise = regexp.MustCompile(`\(.*\)|\[.*\]|[\s\pZ_.:-]`)
	roleNames = [...]*regexp.Regexp{
		Word:       regexp.MustCompile(`^(words?|tokens?|(word)?forms?|tokentext|pala[bv]ras?|mots?|wort|woord|parola|слово)$`),
		Text:       regexp.MustCompile(`^(text[eo]?|content)$`),
		Sentence:   regexp.MustCompile(`^((sent|sentences?|satz|frase|oraci[oó]n)` + numbered + `?|sid)$`),
		Document:   regexp.MustCompile(`^(doc|document|paragraph)` + numbered + `?$`),
		Number:     regexp.MustCompile(`^((word|token|row)` + numbered + `|id|#|idx|index)$`),
		Entity:     regexp.MustCompile(`^(ner|bio|iob2?|(named)?entit(y|ies))(tags?|labels?)?$`),
		Universal:  regexp.MustCompile(`^upos(tags?|labels?)?$`),
		POS:        regexp.MustCompile(`^(pos(tags?|labels?)?|partofspeech)$`),
		Head:       regexp.MustCompile(`^(heads?|governor)$`),
		Relation:   regexp.MustCompile(`^(deprels?|relations?)$`),
		Confidence: regexp.MustCompile(`^(confidences?|scores?|probs?|probabilit(y|ies))$`),
		Gold:       regexp.MustCompile(`^` + ofTags + `(gold(standard)?|y?true|(ground)?truth|reference|expected|correct|manual)` + ofTags + `$`),
		Predicted:  regexp.MustCompile(`^` + ofTags + `(y?preds?|predicted|predictions?|guess|system|output)` + ofTags + `$`),
		AnyTag:     regexp.MustCompile(`^(tags?|labels?|annotations?|etiquetas?|[eé]tiquettes?)$`),
	}
)

// RoleOf returns the role that a name in a header gives.
func RoleOf(name string) Role {
	const longestName = 60
	if len(name) > longestName {
		return NoRole
	}
	name = nameNoise.ReplaceAllString(strings.ToLower(name), "")
	for found := Word; int(found) < len(roleNames); found++ {
		if roleNames[found].MatchString(name) {
			return found
		}
	}
	return NoRole
}

// IsNoTagAtAll tells a header's or title's text from slips such as PER and 0.
func IsNoTagAtAll(text string) bool {
	upper := strings.ToUpper(text)
	return text != "" && !tagging.IsKnown(upper) && (text != upper || len(text) > 1 && tagging.IsNumber(text) || RoleOf(text) != NoRole)
}
