package corpus

// ReadWords reads the words of a file in any format, and ignores any tags.
func ReadWords(file File) (*Corpus, error) {
	return read(file, false)
}

// ReadLabeled reads a file in which every word has a valid tag for the task.
func ReadLabeled(file File, task Task) (*Corpus, error) {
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
	c, err := readTagged(file, task)
	if err != nil {
		return nil, nil, err
	}
	columns, err := c.table.scoredColumns(task)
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

func read(file File, needsTags bool) (*Corpus, error) {
	doc, err := readDocument(file)
	if err != nil {
		return nil, err
	}
	c := &Corpus{File: file, format: file.Format, document: doc}
	sample := doc.sample()
	if len(sample) == 0 {
		return nil, emptyError(file)
	}
	if c.format == "" {
		if c.format, err = inferFormat(file, sample, needsTags); err != nil {
			return nil, err
		}
	}
	switch c.format {
	case FormatCoNLLU, FormatColumns:
		err = c.readTable(sample)
	case FormatText, FormatTokens:
		if needsTags {
			return nil, file.errorAt(sample[0].number, "this is plain text, without tags; give a word and its tag on each line (if the file has that, use --format columns)")
		}
		err = c.readPlain(splitter{})
	default:
		err = file.errorf("unknown --format %q; use conllu, columns, text or tokens", c.format)
	}
	if err != nil {
		return nil, err
	}
	if len(c.Sentences) == 0 {
		return nil, emptyError(file)
	}
	return c, nil
}

func emptyError(file File) error {
	return file.errorAt(1, "the file is empty of words; give one with at least one sentence")
}

func (c *Corpus) readTable(sample []line) (err error) {
	if c.format == FormatCoNLLU {
		c.table, err = readCoNLLU(c.File, c.document)
	} else {
		c.table, err = readColumns(c.File, c.document, sample)
	}
	if err != nil {
		return err
	}
	for _, rows := range c.table.sentences {
		words := make([]string, len(rows))
		for i, row := range rows {
			words[i] = row.cells[c.table.wordColumn].text
		}
		c.Sentences = append(c.Sentences, Sentence{Words: words, Line: rows[0].line})
	}
	return nil
}

// withTags returns a copy of the corpus that has the tags of one column.
func (c *Corpus) withTags(task Task, column int) (*Corpus, error) {
	tagged := *c
	tagged.writtenTags = c.table.tags(task, column)
	if err := c.table.checkTags(task, column, tagged.writtenTags); err != nil {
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
