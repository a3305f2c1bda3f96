package corpus

import (
	"bytes"
	"io"
	"math"
	"os"
)

var wholeFile = sizes{partSentences: math.MaxInt, partBytes: math.MaxInt, fragmentBytes: fragmentBytes}

// ReadWords reads the words of a file in any format, and ignores any tags.
func ReadWords(file File) (*Corpus, error) {
	return read(file, false)
}

// ReadLabeled reads a file in which every word has a valid tag for the task.
// For Dep it is CoNLL-U or CoNLL-X, and a sentence may have several roots.
func ReadLabeled(file File, task Task) (*Corpus, error) {
	if task == Dep {
		return readTrees(file)
	}
	c, err := readTagged(file, task)
	if err != nil {
		return nil, err
	}
	column, err := c.table.tagColumn(task)
	if err != nil {
		return nil, err
	}
	if column == noColumn {
		return nil, c.table.missingTagsError(task)
	}
	return c.withTags(task, column)
}

// ReadScored reads a conlleval file, which has the gold and the predicted tags
// in its last two columns, unless File.Columns is "WORD,GOLD,PREDICTED".
func ReadScored(file File, task Task) (gold, predicted *Corpus, err error) {
	if task == Dep {
		return nil, nil, file.errorf("a treebank holds one tree for each sentence; give the predicted trees with --pred or --model")
	}
	c, err := readTagged(file, task)
	if err != nil {
		return nil, nil, err
	}
	columns, err := c.table.scoredColumns(task, c.rows)
	if err != nil {
		return nil, nil, err
	}
	if gold, err = c.withTags(task, columns[0]); err != nil {
		return nil, nil, err
	}
	if predicted, err = c.withTags(task, columns[1]); err != nil {
		return nil, nil, err
	}
	return gold, predicted, nil
}

func readTagged(file File, task Task) (*Corpus, error) {
	if _, err := ParseTask(string(task)); err != nil {
		return nil, err
	}
	return read(file, true)
}

func read(file File, needsTags bool) (whole *Corpus, err error) {
	charset, err := file.charset()
	if err != nil {
		return nil, err
	}
	data, err := readBytes(file)
	if err != nil {
		return nil, err
	}
	p, err := newParser(file, charset, func() io.Reader { return bytes.NewReader(data) }, wholeFile, needsTags)
	if err != nil {
		return nil, err
	}
	for whole, err = range p.parts() {
		if err != nil {
			return nil, err
		}
	}
	if _, err := p.survey(func(yield func(*Corpus, error) bool) { yield(whole, nil) }); err != nil {
		return nil, err
	}
	return whole, nil
}

func readBytes(file File) ([]byte, error) {
	if file.Path == "-" {
		return io.ReadAll(os.Stdin)
	}
	return os.ReadFile(file.Path)
}

// withTags returns a copy of the corpus that has the tags of one column.
func (c *Corpus) withTags(task Task, column int) (*Corpus, error) {
	tagged := *c
	tagged.writtenTags = make([][]string, len(c.rows))
	for i, rows := range c.rows {
		tagged.writtenTags[i] = c.table.tags(task, column, rows)
	}
	if err := c.table.checkTags(task, column, c.rows, tagged.writtenTags); err != nil {
		return nil, err
	}
	tagged.Sentences = make([]Sentence, len(c.Sentences))
	for i, sentence := range c.Sentences {
		sentence.Tags = tagged.writtenTags[i]
		if task == NER {
			sentence.Tags = iob2.convert(sentence.Tags)
		}
		tagged.Sentences[i] = sentence
	}
	return &tagged, nil
}
