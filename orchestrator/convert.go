package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Convert writes a corpus in another format, with the labels that it has. It needs no model.
type Convert struct {
	// Options give Notify.
	Options
	Input corpus.File
	Splitter
	// OutputFormat is one that [corpus.NewWriter] takes. Without it, the extension of OutputName
	// decides, and otherwise it is CoNLL-U for parts of speech and trees, and columns for the rest.
	OutputFormat, OutputName string
}

// Run checks all of the input first, and then writes it a part at a time.
func (c Convert) Run(ctx context.Context, output io.Writer) (err error) {
	var problems settings.Problems
	problems.Require(c.Input.Path != "", "--input is needed")
	if err := cmp.Or(problems.Err(), checkOutputFormat(c.OutputFormat)); err != nil {
		return err
	}
	input, err := Extract{Input: c.Input, SplitLike: c.SplitLike, KeepWhole: c.KeepWhole}.openInput(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	user, format := host.New(c.Options), corpus.OutputFormat(c.OutputFormat, c.OutputName)
	dataset.Describe(user, "input", c.Input, input.Sentences(), input.WordCount(), input.Format())
	kept, dropped, err := input.Convert(ctx, output, format)
	for _, task := range kept {
		user.Say("the %s labels are kept", task)
	}
	for _, task := range dropped {
		user.Say("the %s labels are left out, since %s has no place for them", task, format)
	}
	return err
}
