package corpus

import (
	"context"
	"math"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/survey"
)

// sizes bound what is held of a file. A part ends with the block that fills it.
type sizes struct{ partSentences, partBytes, fragmentBytes int }

var (
	wholeFile = sizes{partSentences: math.MaxInt, partBytes: math.MaxInt, fragmentBytes: 1 << 18}
	// streamSizes make a part large enough for batches of sentences of like length.
	streamSizes = sizes{partSentences: 1000, partBytes: 1 << 20, fragmentBytes: 1 << 18}
)

// ReadWords reads the words of a file in any format, and ignores any tags.
func ReadWords(file File) (*Corpus, error) { return read(file, format.Purpose{}) }

// ReadLabeled reads a file in which every word has a valid tag for the task.
// For Dep it has a head too, and a sentence may have several roots. For UD the file is CoNLL-U, and any other column may be empty.
func ReadLabeled(file File, task Task) (*Corpus, error) { return readFor(file, task, complete, false) }

// ReadPredicted is ReadLabeled for a system's labels. Where a file has them beside a person's, it takes the system's.
func ReadPredicted(file File, task Task) (*Corpus, error) { return readFor(file, task, complete, true) }

// ReadPartial is ReadLabeled for sentences to train on, in which ? leaves a word's tag Open, and ? or _
// its head. After an open word, an entity's tag stays I- if the file has it so.
func ReadPartial(file File, task Task) (*Corpus, error) {
	c, err := readFor(file, task, partial, false)
	if err != nil || task == UD {
		return c, err
	}
	if fields, _ := c.survey.Labels(task); !fields[0].Filled { // reading has found them
		return nil, file.ErrorAt(c.Sentences[0].Line, "every word is left open in %s; label some, or give the file as --unlabeled", fields[0].Column)
	}
	return c, nil
}

// Partial returns the corpus, or a stream's part, with its labels as ReadPartial gives them.
func (c *Corpus) Partial(task Task) (*Corpus, error) {
	if len(c.records) == 0 {
		return c, nil
	}
	return c.labeled(task, partial)
}

// ReadScored reads a conlleval file, which has the gold and the predicted tags
// in its last two columns, unless File.Columns is "WORD,GOLD,PREDICTED".
func ReadScored(file File, task Task) (gold, predicted *Corpus, err error) {
	if _, err := ParseTask(string(task)); err != nil {
		return nil, nil, err
	}
	if task == Dep {
		return nil, nil, file.Errorf("a treebank holds one tree for each sentence; give the predicted trees with --pred or --model")
	}
	c, err := read(file, format.Purpose{NeedsTags: true})
	if err != nil {
		return nil, nil, err
	}
	pair, err := c.survey.Scored(task)
	if err == nil {
		gold, err = c.withTags(task, pair[0], complete)
	}
	if err == nil {
		predicted, err = c.withTags(task, pair[1], complete)
	}
	return gold, predicted, err
}

func readFor(file File, task Task, asked rigor, wantsGuesses bool) (*Corpus, error) {
	if task == UD {
		return readColumns(file, asked)
	}
	if _, err := ParseTask(string(task)); err != nil {
		return nil, err
	}
	c, err := read(file, format.Purpose{NeedsTags: task != Dep, WantsGuesses: wantsGuesses})
	if err != nil {
		return nil, err
	}
	return c.labeled(task, asked)
}

func read(file File, purpose format.Purpose) (*Corpus, error) {
	whole := &Corpus{File: file, isFirst: true}
	r, err := open(context.Background(), file, wholeFile, purpose, func(block format.Block) { whole.blocks = append(whole.blocks, block) })
	if err != nil {
		return nil, err
	}
	whole.reading = r
	return whole.gather(), r.document.Close()
}

// gather lists the sentences of the blocks.
func (c *Corpus) gather() *Corpus {
	for _, block := range c.blocks {
		for i, record := range block.Records {
			c.records = append(c.records, &block.Records[i])
			c.Sentences = append(c.Sentences, Sentence{Words: c.survey.Bare(record.Words), Line: record.Line, Wording: record.Wording})
		}
	}
	return c
}

// reading is how a file is read. All of its parts share it.
type reading struct {
	document *input.Document
	format   string
	purpose  format.Purpose
	survey   *survey.Survey
}

// Format returns the format that the file is read in.
func (r *reading) Format() string { return r.format }

// IsRawText reports whether the words are split from raw text, as File.Splitting
// says: the text format, or a text key or column of JSON Lines or a spreadsheet.
func (r *reading) IsRawText() bool { return r.survey.RawText }

// open checks a whole file, and shows each block to keep.
func open(ctx context.Context, file File, sizes sizes, purpose format.Purpose, keep func(format.Block)) (*reading, error) {
	document, err := input.Open(ctx, file, sizes == wholeFile, sizes.fragmentBytes)
	if err != nil {
		return nil, err
	}
	r := &reading{document: document, purpose: purpose}
	err = r.settleLayout()
	if err == nil {
		err = r.check(keep)
	}
	if err != nil {
		defer func() { _ = document.Close() }()
		return nil, document.Blame(err)
	}
	return r, nil
}

func (r *reading) settleLayout() error {
	sample, err := r.document.Sample()
	if err != nil {
		return err
	}
	source := format.Source{Document: r.document, Sample: sample, Purpose: r.purpose}
	found, err := formatOf(source)
	if err != nil {
		return err
	}
	layout, err := found.Read(source)
	r.format, r.survey = found.Name, survey.New(source.File, layout)
	if err == nil && r.purpose.NeedsTags {
		return layout.Untagged
	}
	return err
}

func (r *reading) check(keep func(format.Block)) error {
	var problems input.Problems
	for block, err := range r.survey.Blocks {
		if !problems.Add(err) {
			break
		}
		if len(problems) == 0 {
			r.survey.Add(block)
			keep(block)
		}
	}
	if len(problems) > 0 {
		return problems.Err()
	}
	return r.survey.Check()
}
