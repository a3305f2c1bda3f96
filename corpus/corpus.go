// Package corpus owns sentences, tag schemes and file formats. It reads the
// files that users have, and writes predictions back in the same layout.
package corpus

import (
	"fmt"
	"unicode/utf8"
)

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
	FormatText    = "text"    // raw text, a sentence or paragraph a line
	FormatTokens  = "tokens"  // a sentence a line, already split at spaces
)

// Anything longer is a file read in the wrong format, not language.
const (
	MaxSentenceWords  = 5000
	MaxWordCharacters = 10000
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
	Columns  string // "WORD" or "WORD,TAG", numbered from 1; inferred when empty
	Encoding string // UTF-8 when empty; a byte order mark overrides it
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

func (f File) checkLimits(line, sentenceWords int, word string) error {
	if sentenceWords > MaxSentenceWords {
		return f.errorAt(line, "a sentence has more than %d words; end each sentence with a line break in text, or a blank line in columns", MaxSentenceWords)
	}
	if len(word) > MaxWordCharacters && utf8.RuneCountInString(word) > MaxWordCharacters {
		return f.errorAt(line, "the word that starts %.20q has more than %d characters; split or remove it", word, MaxWordCharacters)
	}
	return nil
}

// Corpus is the sentences of one file, or of one part of a Stream, and the
// layout to write them back in.
type Corpus struct {
	File      File
	Sentences []Sentence

	format          string
	style           textStyle
	sentencesBefore int // in earlier parts

	table       *table // nil for plain text
	text        string // that the rows were read from
	rows        [][]row
	writtenTags [][]string // before conversion to IOB2

	passages []passage // for plain text
}

// Format returns the format that the file was read in.
func (c *Corpus) Format() string { return c.format }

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
	line := c.Sentences[sentence].Line
	if sentence < len(c.rows) {
		// A caller may have replaced Sentences, so check that the rows are theirs.
		if rows := c.rows[sentence]; rows[0].line == line && word < len(rows) {
			line = rows[word].line
		}
	}
	return fmt.Sprintf("%s:%d", c.File.Name(), line)
}
