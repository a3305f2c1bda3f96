package corpus

import (
	"context"
	"math"
)

var wholeFile = sizes{partSentences: math.MaxInt, partBytes: math.MaxInt, fragmentBytes: fragmentBytes}

// ReadWords reads the words of a file in any format, and ignores any tags.
func ReadWords(file File) (*Corpus, error) {
	return read(file, false)
}

// ReadLabeled reads a file in which every word has a valid tag for the task.
// For Dep it is CoNLL-U, CoNLL-X or JSON Lines, and a sentence may have several roots.
func ReadLabeled(file File, task Task) (*Corpus, error) {
	c, err := readFor(file, task)
	if err != nil {
		return nil, err
	}
	return c.labeled(task)
}

// ReadScored reads a conlleval file, which has the gold and the predicted tags
// in its last two columns, unless File.Columns is "WORD,GOLD,PREDICTED".
func ReadScored(file File, task Task) (gold, predicted *Corpus, err error) {
	if task == Dep {
		return nil, nil, file.errorf("a treebank holds one tree for each sentence; give the predicted trees with --pred or --model")
	}
	c, err := readFor(file, task)
	if err != nil {
		return nil, nil, err
	}
	if c.table == nil {
		return nil, nil, file.errorAt(c.Sentences[0].Line, "only columns can hold both gold and predicted tags; give predictions with --pred or --model")
	}
	columns, err := c.table.scoredColumns(task, c.rows)
	if err != nil {
		return nil, nil, err
	}
	if gold, err = c.withTags(task, c.columnTags(task, columns[0])); err != nil {
		return nil, nil, err
	}
	if predicted, err = c.withTags(task, c.columnTags(task, columns[1])); err != nil {
		return nil, nil, err
	}
	return gold, predicted, nil
}

func readFor(file File, task Task) (*Corpus, error) {
	if _, err := ParseTask(string(task)); err != nil {
		return nil, err
	}
	return read(file, task != Dep)
}

func read(file File, needsTags bool) (*Corpus, error) {
	doc, err := openDocument(context.Background(), file, wholeFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = doc.close() }()
	whole, err := parseWhole(doc, needsTags)
	if err != nil {
		return nil, doc.blame(err)
	}
	return whole, nil
}

func parseWhole(doc *document, needsTags bool) (whole *Corpus, err error) {
	p, err := newParser(doc, needsTags)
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
	whole.style = doc.style // the first line's end may have come after the sample
	return whole, nil
}
