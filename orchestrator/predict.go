package orchestrator

import (
	"context"
	"errors"
	"io"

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

// Run writes the input to output with its tags filled in or replaced.
func (p Predict) Run(ctx context.Context, output io.Writer) (err error) {
	var c checks
	c.require(p.Model != "", "--model is needed")
	c.require(p.Input.Path != "", "--input is needed")
	if err := c.err(); err != nil {
		return err
	}
	input, err := corpus.ReadWords(p.Input)
	if err != nil {
		return err
	}
	model, err := OpenModel(ctx, p.Model, p.ModelOptions)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()

	write := input.WriteJSONL
	if !p.JSONL {
		if err := input.CheckWritable(model.Task()); err != nil {
			return err
		}
		write = input.Write
	}
	predictions, err := model.Tag(ctx, wordsOf(wrap(input.Sentences)))
	if err != nil {
		return err
	}
	return write(output, model.Task(), predictions)
}
