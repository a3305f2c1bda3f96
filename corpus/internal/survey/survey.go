// Package survey goes over a whole file to find which of its fields holds each
// task's labels. It knows no format.
package survey

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Survey is what all of a file's blocks say.
type Survey struct {
	format.Layout
	Sentences, Words int
	HasGuesses       bool // some sentence is marked as a model's

	file          input.File
	fields        []*Field
	unread        []format.Field
	first         format.Record
	spacedWords   int
	unspacedWords int
	hasBareWord   bool             // without a language's prefix
	noWords       tagging.Majority // they are tags or numbers
}

// New starts a survey.
func New(file input.File, layout format.Layout) *Survey {
	s := &Survey{Layout: layout, file: file, unread: slices.Clone(layout.Unread)}
	for _, field := range layout.Fields {
		isTags := field.Role != format.Head && field.Role != format.Confidence
		if layout.Declared && isTags && file.TagNames != "" {
			field.Names = input.CommaList(file.TagNames)
		}
		s.fields = append(s.fields, &Field{Field: field})
	}
	return s
}

// Add takes in the next block.
func (s *Survey) Add(block format.Block) {
	if len(block.Records) == 0 {
		return
	}
	if s.Sentences == 0 {
		s.first = block.Records[0]
	}
	var words, before []string
	for _, record := range block.Records {
		words = append(words, record.Words...)
		s.HasGuesses = s.HasGuesses || record.Unreviewed || record.Guess != ""
	}
	for _, field := range s.fields {
		values, err := block.Values(field.Field)
		if s.Sentences == 0 && err == nil {
			field.first = values[0]
		}
		field.add(values, err, words, before)
		before = values
	}
	if block.Unread != nil {
		s.addUnread(block.Unread())
	}
	s.Sentences, s.Words = s.Sentences+len(block.Records), s.Words+len(words)
	for _, word := range words {
		s.addWord(word)
	}
}

// languagePrefix is what WikiANN puts before every word.
var languagePrefix = regexp.MustCompile(`^([a-z]{2,3}(-[a-z]+)*|simple):`)

func (s *Survey) addWord(word string) {
	s.hasBareWord = s.hasBareWord || !languagePrefix.MatchString(word)
	if s.RawText && split.IsUnspaced(word) {
		s.unspacedWords++
	}
	if !s.Guessed {
		return
	}
	isNumber := len(s.fields) > 1 && tagging.IsNumber(strings.Replace(word, ".", "", 1))
	s.noWords.Vote(tagging.IsEntity(word) || tagging.IsUniversal(word) || isNumber)
	if strings.Contains(word, " ") {
		s.spacedWords++
	}
}

// Bare returns words as a model must see them: without a language's prefix, if every word of the file has one.
func (s *Survey) Bare(words []string) []string {
	if s.hasBareWord || s.Words < 2 {
		return words
	}
	bare := make([]string, len(words))
	for i, word := range words {
		bare[i] = cmp.Or(word[strings.Index(word, ":")+1:], word)
	}
	return bare
}

// fewWords can't show what the longer input that they come from is like.
const fewWords = 50

// Check keeps tags, a mangled index or a title from being taken for words.
func (s *Survey) Check() error {
	switch {
	case s.file.IsPiece && s.Words < fewWords:
		return nil
	case s.Sentences == 0:
		return input.EmptyError(s.file)
	case 2*s.unspacedWords > s.Words && (s.file.Splitting == nil || !s.file.Splitting.Characters) && !s.has(hasEntitySpans):
		return s.errorf("this script has no spaces between words, so the text would be cut into letters; put a sentence on each line with spaces between its words, and use --format tokens")
	case !s.Guessed:
		return nil
	case s.startsWithTitle():
		return s.errorf("the line that starts %.60q looks like a title or header, unlike the lines below; remove it, or name the columns with --columns (by its names if it is a spreadsheet's header, by number if it is a word)", s.first.Words[0])
	case (s.Sentences > 1 || s.Words > 2) && s.noWords.Holds():
		return s.errorf("%s holds tags or numbers, not words; name the columns with --columns WORD,TAG", s.Layout.Words)
	}
	return nil
}

// startsWithTitle reports whether the first row is unlike all the others, as a
// title or header is. It could be a slip instead, so it is refused, not skipped.
func (s *Survey) startsWithTitle() bool {
	if word := s.first.Words[0]; len(s.fields) == 0 {
		isPhrase := strings.Count(word, " ") >= 2 || len(s.first.Words) == 1 && strings.Contains(word, " ")
		return isPhrase && strings.ContainsFunc(word, unicode.IsLetter) && s.spacedWords == 1 && s.Words >= input.EnoughLines
	}
	return slices.ContainsFunc(s.fields, func(f *Field) bool {
		return (f.Entities.HoldsSpans() || f.universal.Holds()) && f.strays == 1 && format.IsNoTagAtAll(f.first)
	})
}

func (s *Survey) errorf(message string, args ...any) error {
	return s.file.ErrorAt(s.first.Line, message, args...)
}
