// Package input turns a corpus file into lines of text, any number of times, and
// holds what every format needs to read them and write them back.
package input

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/split"
)

// File says where a corpus is and how to read it. It may be gzipped.
type File struct {
	Path     string // "-" is standard input
	Format   string // inferred when empty
	Columns  string // "WORD" or "WORD,TAG": numbers from 1, header names or JSON keys; inferred when empty
	Encoding string // UTF-8 when empty; a byte order mark overrides it
	TagNames string // "O,B-PER,I-PER": what the tags 0, 1, 2 stand for

	Splitting *split.Splitting // of raw text; nil is the default rules

	// Reviewed confirms that a person has checked the labels, even those that seem to be a model's.
	Reviewed bool `json:"-"`
	// Untouched says that the file is known to be just as a model filled it in for correcting.
	Untouched bool `json:"-"`

	// Content, if set, is read in place of Path, which only names it. LinesBefore are left out of it.
	Content     string `json:"-"`
	LinesBefore int    `json:"-"`
	// IsPiece says that it is a few lines of a longer input, which may have no words.
	IsPiece bool `json:"-"`
	// Reader, if set, is read once in place of Path.
	Reader io.Reader `json:"-"`
}

// Name is what messages call the file.
func (f File) Name() string {
	if f.Path == "-" {
		return "standard input"
	}
	return f.Path
}

// Errorf returns an error that starts with the file's name.
func (f File) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Name(), fmt.Errorf(format, args...))
}

// ErrorAt returns an error that starts with the file's name and a line.
func (f File) ErrorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.Name(), line, fmt.Errorf(format, args...))
}

// HasExtension reports whether the name ends in any of these, before any .gz.
func (f File) HasExtension(extensions ...string) bool {
	return slices.Contains(extensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(f.Path), ".gz")))
}

// ErrEmpty is wrapped by EmptyError.
var ErrEmpty = errors.New("the file is empty of words")

// EmptyError refuses a file without words.
func EmptyError(file File) error {
	return file.ErrorAt(1, "%w; give one with at least one sentence", ErrEmpty)
}

// CommaList returns the items of an option such as File.Columns.
func CommaList(text string) (items []string) {
	if text == "" {
		return nil
	}
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}
