// Package dataset reads the sentences of a training job, and says what it understood.
package dataset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/polyview/polyview/corpus"
)

// Sentences are those of a training job, by their roles. Entity tags are IOB2.
type Sentences struct {
	Labeled, Unlabeled, Dev, Test []corpus.Sentence
	// SourceData has the sources' training corpora, in their order.
	SourceData []Named
}

// Named is a corpus, with the name that messages and label maps know it by.
type Named struct {
	Name      string
	Sentences []corpus.Sentence
}

// Dataset is all that a job has read.
type Dataset struct {
	Sentences
	// Splitting is what the labelled sentences and the raw text have taught.
	Splitting *corpus.Splitting
	// Text is the digest of all the unlabelled text, however it was split or sampled. Sample is the size of any sample.
	Text   string
	Sample int

	labeledFiles []*corpus.Corpus
	originals    map[string]corpus.Record // of the unlabelled sentences, by key, if the reader kept them
}

// All returns the sentences of the target language.
func (s Sentences) All() []corpus.Sentence {
	return slices.Concat(s.Labeled, s.Unlabeled, s.Dev, s.Test)
}

// ForTask returns sentences that were read for UD with the labels of Dep or of POS.
func (s Sentences) ForTask(task corpus.Task) Sentences {
	convert := func(sentences []corpus.Sentence) (converted []corpus.Sentence) {
		for _, sentence := range sentences {
			converted = append(converted, corpus.ForTask(task, sentence))
		}
		return converted
	}
	converted := Sentences{Labeled: convert(s.Labeled), Unlabeled: s.Unlabeled, Dev: convert(s.Dev), Test: convert(s.Test)}
	for _, data := range s.SourceData {
		converted.SourceData = append(converted.SourceData, Named{data.Name, convert(data.Sentences)})
	}
	return converted
}

// Pooled returns the sentences of all the sources.
func (s Sentences) Pooled() (pooled []corpus.Sentence) {
	for _, data := range s.SourceData {
		pooled = append(pooled, data.Sentences...)
	}
	return pooled
}

// Scored returns the sentences that the final table is about, and their name.
func (s Sentences) Scored() (string, []corpus.Sentence) {
	switch {
	case len(s.Test) > 0:
		return "test", s.Test
	case len(s.Dev) > 0:
		return "dev", s.Dev
	}
	return "", nil
}

// Place says where a word of a labelled sentence stands.
func (d Dataset) Place(sentence, word int) string {
	for _, file := range d.labeledFiles {
		if sentence < len(file.Sentences) {
			return file.Place(sentence, word)
		}
		sentence -= len(file.Sentences)
	}
	return fmt.Sprintf("labelled sentence %d, word %d", sentence+1, word+1)
}

// LabeledFiles returns the sentences of each.
func (d Dataset) LabeledFiles() (files [][]corpus.Sentence) {
	for _, file := range d.labeledFiles {
		files = append(files, file.Sentences)
	}
	return files
}

// Original returns an unlabelled sentence with the raw text that it was split from, if that is known.
func (d Dataset) Original(sentence corpus.Sentence) corpus.Record {
	if record, found := d.originals[sentence.Key()]; found {
		return record
	}
	return corpus.Record{Words: sentence.Words}
}

// Words returns the words of each sentence.
func Words(sentences []corpus.Sentence) [][]string {
	words := make([][]string, len(sentences))
	for i, s := range sentences {
		words[i] = s.Words
	}
	return words
}

// WordCount returns the number of their words.
func WordCount(sentences []corpus.Sentence) (count int) {
	for _, s := range sentences {
		count += len(s.Words)
	}
	return count
}

// WordsOfShortest counts the words of that many of the shortest sentences.
func WordsOfShortest(sentences []corpus.Sentence, count int) int {
	sorted := slices.SortedFunc(slices.Values(sentences), func(a, b corpus.Sentence) int { return len(a.Words) - len(b.Words) })
	return WordCount(sorted[:min(count, len(sorted))])
}

// Tags returns the different tags of the sentences, in order.
func Tags(sentences []corpus.Sentence) []string {
	seen := map[string]bool{}
	for _, s := range sentences {
		for _, tag := range s.Tags {
			seen[tag] = true
		}
	}
	delete(seen, corpus.Open)
	return slices.Sorted(maps.Keys(seen))
}
