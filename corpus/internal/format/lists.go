package format

import (
	"slices"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// The names that data sets give to a sentence's lists, the preferred first.
var (
	WordKeys  = []string{"tokens", "words"}
	TextKeys  = []string{"text", "sentence"}
	LabelKeys = [...][]string{
		Entity:     {"ner_tags", "ner"},
		Universal:  {"upos", "pos_tags", "pos"},
		AnyTag:     {"tags", "labels"},
		Head:       {"head", "heads"},
		Relation:   {"deprel", "deprels"},
		Confidence: {"confidences", "scores"},
	}
)

// SpanKeys are those of a text's entities, the preferred first.
var SpanKeys = []string{"label", "entities", "spans", "ents", "labels"}

// Keys returns where a data set may have its words, its raw text and its labels, given File.Columns.
func Keys(file input.File) (words, texts []string, fields []Field) {
	words, texts = WordKeys, TextKeys
	// Numbers are meant for another file, as when gold columns are scored against JSON Lines.
	names := slices.DeleteFunc(input.CommaList(file.Columns), tagging.IsNumber)
	if len(names) > 0 {
		words, texts = names[:1], names[:1]
	}
	if len(names) > 1 {
		fields = append(fields, Key(names[1], Named))
	}
	for role, keys := range LabelKeys {
		for _, key := range keys {
			fields = append(fields, Key(key, Role(role)))
		}
	}
	return words, texts, fields
}

// Key returns the field under a name.
func Key(name string, role Role) Field { return Field{Column: Column{Name: name}, Role: role} }

// CheckWords refuses the words of a listed sentence that can't be read.
func CheckWords(file input.File, line int, words []string) error {
	for i, word := range words {
		if word == "" {
			return file.BadRow(line, "word %d is empty; remove it and its tag", i+1)
		}
		if err := file.CheckLimits(line, len(words), word); err != nil {
			return err
		}
	}
	return nil
}

// OnePerWord returns the items of a field's list as its values. An empty list is all blanks.
// Data sets give a word without a tag the number -1.
func OnePerWord(file input.File, line int, field Field, items []string, count, words int) ([]string, error) {
	switch count {
	case 0:
		return make([]string, words), nil
	case words:
		for i, item := range items {
			if item == "-1" && field.Role != Head && field.Role != Confidence {
				items[i] = tagging.Open
			}
		}
		return items, nil
	}
	return nil, file.BadRow(line, "%s has %d items for %d words; give one for each word", field.Column, count, words)
}
