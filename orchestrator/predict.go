package orchestrator

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/polyview/polyview/corpus"
)

// Predict tags a corpus file.
type Predict struct {
	ModelOptions
	Model string
	Input corpus.File
	// JSONL asks for words, labels, confidences and entities, not the input's own layout.
	JSONL bool
}

// Run writes the input to output with its tags filled in or replaced. It checks
// all of the input first, and then tags and writes a part at a time.
func (p Predict) Run(ctx context.Context, output io.Writer) (err error) {
	var c checks
	c.require(p.Model != "", "--model is needed")
	c.require(p.Input.Path != "", "--input is needed")
	if err := c.err(); err != nil {
		return err
	}
	input, err := p.openInput(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	model, err := OpenModel(ctx, p.Model, p.ModelOptions)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()

	write := (*corpus.Corpus).WriteJSONL
	if !p.JSONL {
		if err := input.CheckWritable(model.Task()); err != nil {
			return err
		}
		write = (*corpus.Corpus).Write
	}
	advance := p.taggingStage(input.Sentences())
	model.options.Progress, model.options.Notify = nil, nil // or its sources would report on every part
	for part, err := range input.Parts() {
		if err != nil {
			return err
		}
		predictions, err := model.tag(ctx, wordsOf(wrap(part.Sentences)), func(int) func(int) { return advance })
		if err != nil {
			return err
		}
		if err := write(part, output, model.Task(), predictions); err != nil {
			return err
		}
	}
	return nil
}

// openInput splits raw text as the model's labelled sentences were split. It reads no weight, so a bad file fails early.
func (p Predict) openInput(ctx context.Context) (*corpus.Stream, error) {
	if _, err := os.Stat(p.Input.Path); err != nil && p.Input.Path != "-" {
		return nil, err
	}
	_, made, err := p.resolve(ctx, p.Model)
	if err != nil {
		return nil, err
	}
	if made != nil && p.Input.Splitting == nil {
		p.Input.Splitting = made.Splitting
	}
	return corpus.OpenStreamContext(ctx, p.Input)
}

func (o Options) taggingStage(sentences int) (advance func(int)) {
	return o.stage("tagging", sentences)
}
