// Package corpus owns sentences, tag schemes and file formats. It reads the
// files that users have, and writes predictions back in the same layout.
package corpus

import (
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/split"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

type (
	// Task is what a model predicts for each word.
	Task = tagging.Task
	// Sentence has Words and the Line of the first. If it is labelled it has Tags, which are IOB2
	// for entities and relations for Dep, and for Dep also Heads: 0 is the root, and words count from 1.
	Sentence = tagging.Sentence
	// Prediction is Tags for a sentence's words, Heads too for Dep and, optionally, their
	// Confidences. For Dep, that is the head's probability times the relation's.
	Prediction = tagging.Prediction
	// Span is an entity of a Type: the words from Start up to, but not including, End.
	Span = tagging.Span
	// Wording is how a treebank's Sentence was written: its Text, and its Fused tokens.
	Wording = tagging.Wording
	// Fused is a multiword token: the words from Start up to End, written as one Text.
	Fused = tagging.Fused
	// File says where a corpus is (Path, or "-" for standard input) and how to read it:
	// Format, Columns, Encoding and TagNames as the flags do, and the Splitting of raw text.
	// A Content that is not empty is read in place of Path, with its lines numbered after LinesBefore.
	File = input.File
	// Splitting is how a language's raw text is split. Its method Keeping adds
	// words to keep whole, and ByLine makes each line one sentence.
	Splitting = split.Splitting
)

// The tasks.
const (
	NER = tagging.NER
	POS = tagging.POS
	Dep = tagging.Dep
	// UD is all the columns of CoNLL-U. Its sentences and predictions are those of Dep or, without trees, of POS, with a Morphology for each word.
	UD = tagging.UD
)

// These leave a word's tag or head undecided, in what ReadPartial and ReadPredictions give.
const (
	Open     = tagging.Open
	OpenHead = tagging.OpenHead
)

// MaxSentenceWords is the length of the longest sentence that is read.
const MaxSentenceWords = input.MaxSentenceWords

// UniversalTags are the 17 part-of-speech tags of Universal Dependencies v2.
var UniversalTags = tagging.UniversalTags

// UniversalRelations are the 37 relations of Universal Dependencies v2.
var UniversalRelations = tagging.UniversalRelations

// ParseTask returns the task with the given name.
func ParseTask(name string) (Task, error) {
	switch task := Task(name); task {
	case NER, POS, Dep:
		return task, nil
	}
	return "", fmt.Errorf("unknown task %q; use ner, pos or dep", name)
}

// SplitTag splits "B-PER" into 'B' and "PER", and "O" into 'O' and "". The
// prefix is 0, and the type is the whole tag, if it belongs to no tag scheme.
func SplitTag(tag string) (prefix byte, entityType string) { return tagging.SplitTag(tag) }

// Spans returns the entities of a sentence, in any scheme, as conlleval counts them.
func Spans(tags []string) []Span { return tagging.Spans(tags) }

// Composed returns words as models see them, in Unicode's normal form C. Words that are so already stay as they are.
func Composed(words []string) []string {
	composed := make([]string, len(words))
	for i, word := range words {
		composed[i] = norm.NFC.String(word)
	}
	return composed
}

// Corpus is the sentences of one file, or of one part of a Stream, and the
// layout to write them back in.
type Corpus struct {
	File      File
	Sentences []Sentence

	*reading
	blocks          []format.Block
	records         []*format.Record // of all blocks
	isFirst         bool             // of the file's parts
	sentencesBefore int              // in earlier parts
	writtenTags     [][]string       // before conversion to IOB2
	hasSpans        bool             // the entities are spans, which had a say in where words and sentences end
	unusable        error
}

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
	if lines := c.record(sentence).Lines; word < len(lines) {
		return lines[word]
	}
	return c.Sentences[sentence].Line
}

// record returns a sentence with what was read with it, unless a caller has replaced it.
func (c *Corpus) record(sentence int) (record format.Record) {
	if sentence < len(c.records) && c.records[sentence].Line == c.Sentences[sentence].Line {
		record = *c.records[sentence]
	}
	record.Words, record.Line = c.Sentences[sentence].Words, c.Sentences[sentence].Line
	return record
}
