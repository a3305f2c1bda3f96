// Package survey goes over a whole file to find which of its fields holds each
// task's labels. It knows no format.
package survey

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Survey is what all of a file's blocks say.
type Survey struct {
	format.Layout
	Sentences, Words int

	file        input.File
	fields      []*Field
	first       format.Record
	spacedWords int
	noWords     tagging.Majority // they are tags or numbers
}

// Field is what one field holds. Case is ignored, so that a wrong one is reported for the tag that has it.
type Field struct {
	format.Field
	Names    []string // of its numbers
	Filled   bool
	Broken   bool // some block has something other than a value for each word
	Numbered tagging.Majority
	Scheme   tagging.SchemeTally

	fits                               bool // some block has a value for each word
	first                              string
	strays                             int // values that are neither entity tags nor universal ones
	spans, chunks, universal, otherPOS tagging.Majority
	repeats                            tagging.Majority // its entities are those of the field before
}

// New starts a survey.
func New(file input.File, layout format.Layout) *Survey {
	s := &Survey{Layout: layout, file: file}
	for _, field := range layout.Fields {
		s.fields = append(s.fields, &Field{Field: field})
		if layout.Declared && field.Role != format.Head {
			s.fields[len(s.fields)-1].Names = input.CommaList(file.TagNames)
		}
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
	}
	for _, field := range s.fields {
		values, err := block.Values(field.Field)
		field.fits = field.fits || err == nil
		field.Broken = field.Broken || err != nil && !errors.Is(err, format.ErrMissing)
		if s.Sentences == 0 && err == nil {
			field.first = values[0]
		}
		field.add(values, words, before)
		before = values
	}
	s.Sentences, s.Words = s.Sentences+len(block.Records), s.Words+len(words)
	for i := 0; s.Guessed && i < len(words); i++ {
		_, notNumber := strconv.ParseFloat(words[i], 64)
		s.noWords.Vote(tagging.IsEntity(words[i]) || tagging.IsUniversal(words[i]) || notNumber == nil && len(s.fields) > 1)
		if strings.Contains(words[i], " ") {
			s.spacedWords++
		}
	}
}

// add tallies a block's values. Blank ones have no say.
func (f *Field) add(values, words, before []string) {
	f.Filled = f.Filled || slices.ContainsFunc(values, func(value string) bool { return !tagging.IsMissing(value) })
	if f.Role == format.Head || f.Role == format.Relation {
		return
	}
	upper := make([]string, len(values))
	for i, tag := range values {
		if tag == "" {
			continue
		}
		number, isNumber := NumberIn(tag)
		f.Numbered.Vote(isNumber)
		if isNumber && number >= 0 && number < len(f.Names) {
			tag = f.Names[number]
		}
		upper[i] = strings.ToUpper(tag)
		isEntity, isUniversal := tagging.IsEntity(upper[i]), tagging.IsUniversal(upper[i])
		f.spans.Vote(isEntity)
		f.universal.Vote(isUniversal)
		f.otherPOS.Vote(tag != words[i] && tagging.OtherPOS.MatchString(tag))
		if !isEntity && !isUniversal && tag != tagging.Placeholder {
			f.strays++
		}
		if tag != tagging.Outside && before != nil {
			f.repeats.Vote(tag == before[i])
		}
	}
	for _, span := range tagging.Spans(upper) {
		if span.Type != "" {
			f.chunks.Vote(slices.Contains(tagging.ChunkTypes, span.Type))
		}
	}
	f.Scheme.Add(upper)
}

// NumberIn returns the whole number that a value spells.
func NumberIn(value string) (number int, isNumber bool) {
	if !tagging.IsNumber(strings.TrimPrefix(value, "-")) {
		return 0, false
	}
	number, err := strconv.Atoi(value)
	return number, err == nil
}

// Check keeps tags, a mangled index or a title from being taken for words.
func (s *Survey) Check() error {
	switch {
	case s.Sentences == 0:
		return input.EmptyError(s.file)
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
		return (f.spans.Holds() || f.universal.Holds()) && f.strays == 1 && format.IsNoTagAtAll(f.first)
	})
}

func (s *Survey) errorf(message string, args ...any) error {
	return s.file.ErrorAt(s.first.Line, message, args...)
}
