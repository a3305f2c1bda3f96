// Package format says what a file format must do: recognise its files, read
// them as blocks of sentences, and write. Each format is a package below this one.
package format

import (
	"io"
	"iter"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Format is one file format.
type Format struct {
	Name string
	// Recognize weighs the evidence that a file is in this format. An error refuses the file, unless another format has more.
	Recognize func(Source) (Evidence, error)
	// Read settles where the file has its words and labels.
	Read func(Source) (Layout, error)

	// Write returns a sentence, numbered from 1, as a new file has it. It is nil for a format that is only read.
	Write func(number int, record Record) string
	// Opening and Closing stand around the sentences of a new file. Either may be unset.
	Opening func(first Record) string
	Closing string
	// Encode stands in for Write where a sentence is no text of its own.
	Encode func(io.Writer, Outlook) Encoder
	// Tasks are those whose labels a new file can hold.
	Tasks []tagging.Task
}

// Outlook is what a new file's first sentence may not show.
type Outlook struct {
	Labels     []string // for a person to pick from
	HasGuesses bool     // some sentence has a Guess
}

// Encoder writes the sentences of one new file, numbered from 1.
type Encoder interface {
	Write(number int, record Record) error
	Close() error
}

// Evidence is how sure a format is of a file.
type Evidence int

const (
	None     Evidence = iota
	Possible          // nothing speaks against it
	Shaped            // the lines have its shape
	Marked            // by the file's extension, a header, ids or quoting
	Parsed            // the lines follow a grammar that none meet by accident
	Declared          // by magic bytes, or a line that names the format
)

// If returns the evidence, or None unless a condition holds.
func (e Evidence) If(holds bool) Evidence {
	if holds {
		return e
	}
	return None
}

// Source is a file that is about to be read.
type Source struct {
	*input.Document
	input.Sample
	Purpose
}

// Purpose is what a file is read for.
type Purpose struct {
	NeedsTags    bool
	WantsGuesses bool // a system's labels, where the file has a person's too
}

// Layout is where one file has its words and labels.
type Layout struct {
	Blocks iter.Seq2[Block, error] // may be run any number of times, and may go on after a bad row

	Words     Column   // zero for plain text
	Markers   []Column // that say where sentences start
	Delimiter string   // of a spreadsheet
	RawText   bool     // the words are split from it

	Fields []Field // that may hold labels
	Spares []Field // that can be added, to write labels in
	Unread []Field // that look like labels, but are not read
	// Morphology has those of a treebank's columns by their names. It is nil in other formats.
	Morphology map[string]Field

	Declared bool  // the fields' roles are certain, and the preferred ones come first
	Guessed  bool  // nothing names the words' column, so they may be tags or a title
	Indexed  bool  // the words are numbered
	Typed    bool  // into cells, so that a tag's case may have slipped
	ReadOnly bool  // its blocks have no Fill
	IsUsual  bool  // it is laid out as a new file would be
	Untagged error // why the file can hold no tags
}

// Block is the least piece of a file that stands alone: a sentence with the
// lines above it, or a line of JSON. A file is its blocks, one after the other.
type Block struct {
	Records []Record
	Size    int // in bytes

	// Unread returns the block's keys that look like labels, whether or not they are among the fields. It may be nil.
	Unread func() []Field
	// Values returns what a field holds for each word of the block, valid or not.
	// Beside an error it may return those that are certain all the same, with the others open.
	Values func(Field) ([]string, error)
	// Fill returns the block's text with new labels in it.
	Fill func(Filling) string
	// Extras names what the block holds besides the columns that are read. It may be nil.
	Extras func(read []Column) []string
}

// Filling is new labels for a block.
type Filling struct {
	Task    tagging.Task
	Changes []Change
	Records []Record // the block's, with their new labels
}

// Change is a field's new value for each word of a block.
type Change struct {
	Field   Field
	Values  []string
	Numbers bool // they are numerals
}
