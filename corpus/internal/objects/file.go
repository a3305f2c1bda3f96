package objects

import (
	"cmp"
	"iter"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
)

// The start of a file settles its layout.
const sampleObjects, sampleBytes = 1000, 1 << 20

// File is a file of objects.
type File struct {
	input.File
	Pieces iter.Seq2[input.Line, error] // the text of each object, and blank ones for what is left
}

// In returns the objects of a text, which has one on each line or an array of them.
func In(source format.Source) File {
	if len(source.Head) > 0 && strings.HasPrefix(strings.TrimSpace(source.Head[0].Text), "[") {
		return File{source.File, elements(source.Document)}
	}
	return File{source.File, source.Lines(input.MaxRecordBytes)}
}

// First returns the first object.
func (f File) First() (*Object, error) {
	filler := 0
	for piece, err := range f.Pieces {
		if err == nil && !piece.IsBlank() {
			return parse(f.File, piece)
		}
		filler += piece.Size()
		if err := cmp.Or(err, f.CheckFiller(piece.Number, filler)); err != nil {
			return nil, err
		}
	}
	return nil, input.EmptyError(f.File)
}

// Sample returns the first objects, and at least one. It ends before a mistake, which Blocks reports.
func (f File) Sample() (sample []*Object, _ error) {
	size := 0
	for piece, err := range f.Pieces {
		if err != nil || len(sample) == sampleObjects || size > sampleBytes {
			break
		}
		size += piece.Size()
		if piece.IsBlank() {
			continue
		}
		object, err := parse(f.File, piece)
		if err != nil {
			break
		}
		sample = append(sample, object)
	}
	if len(sample) > 0 {
		return sample, nil
	}
	first, err := f.First()
	return []*Object{first}, err
}

// Blocks makes a block of each object, given the one before it or nil. One without sentences is written back as it is.
func (f File) Blocks(read func(object, previous *Object) (format.Block, error)) iter.Seq2[format.Block, error] {
	return func(yield func(format.Block, error) bool) {
		var previous *Object
		filler := 0
		for piece, err := range f.Pieces {
			var block format.Block
			var object *Object
			if err == nil && !piece.IsBlank() {
				object, err = parse(f.File, piece)
			}
			if object != nil {
				block, err = read(object, previous)
				previous = object
			}
			block.Size, filler = piece.Size(), filler+piece.Size()
			if len(block.Records) > 0 {
				filler = 0
			} else {
				block.Fill = func(format.Filling) string { return piece.Mark + piece.Text + piece.End }
			}
			if !yield(block, cmp.Or(err, f.CheckFiller(piece.Number, filler))) {
				return
			}
		}
	}
}

// elements cuts an array after each of its objects, with the text before one as its Mark.
func elements(doc *input.Document) iter.Seq2[input.Line, error] {
	return func(yield func(input.Line, error) bool) {
		var s scanner
		for fragment, err := range doc.Fragments {
			text := fragment.Mark + fragment.Text + fragment.End
			for i := 0; i < len(text) && err == nil; i++ {
				if !s.mayTake(text[i]) {
					err = doc.File.ErrorAt(fragment.Number, "this is not one array of JSON objects, since it has %.20q; correct it, or use --format text for raw text", text[i:])
				} else if s.take(text[i], fragment.Number) && !yield(s.cut(), nil) {
					return
				}
			}
			if err == nil && len(s.text) > input.MaxRecordBytes {
				err = doc.File.ErrorAt(cmp.Or(s.line, fragment.Number), "an item of the array is longer than 16 MB; give shorter texts")
			}
			if err != nil {
				yield(input.Line{}, err)
				return
			}
		}
		if !s.hasClosed {
			yield(input.Line{}, doc.File.ErrorAt(max(1, s.line), "the JSON array does not end, so the file is cut short; export or copy it again"))
			return
		}
		yield(input.Line{Mark: string(s.text), Number: s.line}, nil)
	}
}

// scanner follows the nesting of an array. Each object's own syntax is checked when it is parsed.
type scanner struct {
	text                           []byte // since the last object
	start, line                    int    // of the latest object
	depth                          int
	inString, isEscaped, hasClosed bool
}

func (s *scanner) mayTake(c byte) bool {
	switch {
	case s.depth > 1 || strings.IndexByte(" \t\r\n", c) >= 0:
		return true
	case s.depth == 1:
		return c == '{' || c == ',' || c == ']'
	}
	return c == '[' && !s.hasClosed
}

// take reports whether a byte ends an object of the array.
func (s *scanner) take(c byte, line int) bool {
	s.text = append(s.text, c)
	switch {
	case s.inString:
		s.inString = s.isEscaped || c != '"'
		s.isEscaped = !s.isEscaped && c == '\\'
	case c == '"':
		s.inString = true
	case c == '{' || c == '[':
		s.depth++
		if s.depth == 2 {
			s.start, s.line = len(s.text)-1, line
		}
	case c == '}' || c == ']':
		s.depth--
		s.hasClosed = s.depth == 0
		return s.depth == 1
	}
	return false
}

func (s *scanner) cut() input.Line {
	text := string(s.text)
	s.text = s.text[:0]
	return input.Line{Mark: text[:s.start], Text: text[s.start:], Number: s.line}
}
