package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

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
	// A file that is in that format already is copied.
	OutputFormat, OutputName string
}

// Run checks all of the input first, and then writes it a part at a time.
func (c Convert) Run(ctx context.Context, output io.Writer) (err error) {
	var problems settings.Problems
	problems.Require(c.Input.Path != "", "--input is needed")
	if err := cmp.Or(problems.Err(), checkOutputFormat(c.OutputFormat)); err != nil {
		return err
	}
	input, err := dataset.OpenText(ctx, c.Input, c.Splitter)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, input.Close()) }()
	user := host.New(c.Options)
	dataset.Describe(user, "input", c.Input, input.Sentences(), input.WordCount(), input.Format())
	done, err := input.Convert(ctx, output, c.OutputFormat, c.OutputName)
	if err == nil {
		reportConversion(user, done)
	}
	return err
}

func reportConversion(user host.Host, done corpus.Conversion) {
	if done.IsCopy {
		user.Say("the file is in the format %s already, so all of it is kept", done.Format)
		return
	}
	for _, task := range done.Kept {
		user.Say("the %s labels are kept", task)
	}
	for _, task := range done.Dropped {
		user.Say("the %s labels are left out, since %s has no place for them", task, done.Format)
	}
	if len(done.LeftOut) > 0 {
		user.Say("left out, since only words and labels are carried over: %s", strings.Join(done.LeftOut, ", "))
	}
}
