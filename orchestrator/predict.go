package orchestrator

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/settings"
)

// largeInputWords is where a fast precision starts to save whole seconds with a base-size model.
const largeInputWords = 5000

// Predict tags a corpus file.
type Predict struct {
	ModelOptions
	Model string
	Input corpus.File
	// JSONL asks for words, labels, confidences and entities, not the input's own layout.
	JSONL bool
}

// Run writes the input to output with its tags filled in or replaced. It checks
// all of the input first, and then tags and writes a part at a time. By default, a large
// input is read in the device's fast precision if the model passes the check on a sample of it.
func (p Predict) Run(ctx context.Context, output io.Writer) (err error) {
	var problems settings.Problems
	problems.Require(p.Model != "", "--model is needed")
	problems.Require(p.Input.Path != "", "--input is needed")
	if err := problems.Err(); err != nil {
		return err
	}
	if _, err := os.Stat(p.Input.Path); err != nil && p.Input.Path != "-" {
		return err
	}
	found, err := p.locate(ctx, p.Model)
	if err != nil {
		return err
	}
	// No weight has been read yet, so a bad file fails early.
	if found.made != nil && p.Input.Splitting == nil {
		p.Input.Splitting = found.made.Splitting
	}
	input, err := corpus.OpenStreamContext(ctx, p.Input)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	var large dataset.Text
	if input.WordCount() >= largeInputWords {
		large = dataset.Streamed(input)
	}
	model, err := found.open(ctx, p.ModelOptions, large)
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
	advance := model.host.Stage("tagging", input.Sentences())
	for part, err := range input.Parts() {
		if err != nil {
			return err
		}
		predictions, err := model.tag(ctx, dataset.Words(part.Sentences), advance)
		if err != nil {
			return err
		}
		if err := write(part, output, model.Task(), predictions); err != nil {
			return err
		}
	}
	return nil
}
