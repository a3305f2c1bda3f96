// Package corpus owns sentences, tag schemes and file formats. It reads the
// files that users have, and writes predictions back in the same layout.
package corpus

import "fmt"

// Task is what a model predicts for each word.
type Task string

// The tasks.
const (
	NER Task = "ner"
	POS Task = "pos"
	Dep Task = "dep"
)

// ParseTask returns the task with the given name.
func ParseTask(name string) (Task, error) {
	switch task := Task(name); task {
	case NER, POS, Dep:
		return task, nil
	}
	return "", fmt.Errorf("unknown task %q; use ner, pos or dep", name)
}

// The values of File.Format.
const (
	FormatCoNLLU  = "conllu"  // CoNLL-U and CoNLL-X
	FormatColumns = "columns" // a word a line, a blank line after each sentence
	FormatCSV     = "csv"     // a spreadsheet's export, with commas, semicolons or tabs
	FormatJSONL   = "jsonl"   // JSON Lines, with a list of words or raw text on each
	FormatText    = "text"    // raw text, a sentence or paragraph a line
	FormatTokens  = "tokens"  // a sentence a line, already split at spaces
)

// Sentence is a sequence of words, with a tag for each if it is labelled.
type Sentence struct {
	Words []string
	Tags  []string // nil when unlabelled; entity tags are always IOB2; relations for Dep
	Heads []int    // nil unless read for Dep; 0 is the root, and words count from 1
	Line  int      // the line of the first word, from 1
}

// File says where a corpus is and how to read it. It may be gzipped.
type File struct {
	Path     string // "-" is standard input
	Format   string // inferred when empty
	Columns  string // "WORD" or "WORD,TAG": numbers from 1, header names or JSON keys; inferred when empty
	Encoding string // UTF-8 when empty; a byte order mark overrides it
	TagNames string // "O,B-PER,I-PER": what the tags 0, 1, 2 of JSON Lines stand for

	Splitting *Splitting // of raw text; nil is the default rules
}

// Name is what messages call the file.
func (f File) Name() string {
	if f.Path == "-" {
		return "standard input"
	}
	return f.Path
}

func (f File) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Name(), fmt.Errorf(format, args...))
}

func (f File) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.Name(), line, fmt.Errorf(format, args...))
}

// Corpus is the sentences of one file, or of one part of a Stream, and the
// layout to write them back in.
type Corpus struct {
	File      File
	Sentences []Sentence

	layout
	style           textStyle
	sentencesBefore int // in earlier parts

	text        string     // that the rows or records were read from
	writtenTags [][]string // before conversion to IOB2

	rows         [][]row       // for a table
	wordlessRows []wordlessRow // for a spreadsheet
	records      []record      // for JSON Lines
	passages     []passage     // for raw text and tokens
}

// Format returns the format that the file was read in.
func (c *Corpus) Format() string { return c.format }

// IsRawText reports whether the words were split from raw text, as File.Splitting says.
func (c *Corpus) IsRawText() bool { return c.isRawText() }

// WordCount returns the number of words in all sentences.
func (c *Corpus) WordCount() int {
	count := 0
	for _, sentence := range c.Sentences {
		count += len(sentence.Words)
	}
	return count
}

// Tags returns the tags of each sentence.
func (c *Corpus) Tags() [][]string {
	tags := make([][]string, len(c.Sentences))
	for i, sentence := range c.Sentences {
		tags[i] = sentence.Tags
	}
	return tags
}

// WrittenTags returns the tags of each sentence as the file has them, before
// their conversion to IOB2.
func (c *Corpus) WrittenTags() [][]string {
	if len(c.writtenTags) != len(c.Sentences) {
		return c.Tags()
	}
	return c.writtenTags
}

// Place returns "file:line" for a word, given by its indices.
func (c *Corpus) Place(sentence, word int) string {
	return fmt.Sprintf("%s:%d", c.File.Name(), c.lineOf(sentence, word))
}

func (c *Corpus) lineOf(sentence, word int) int {
	line := c.Sentences[sentence].Line
	if sentence < len(c.rows) {
		// A caller may have replaced Sentences, so check that the rows are theirs.
		if rows := c.rows[sentence]; rows[0].line == line && word < len(rows) {
			return rows[word].line
		}
	}
	return line
}
