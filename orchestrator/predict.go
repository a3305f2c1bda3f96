package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/settings"
)

// largeInputWords is where a fast precision starts to save whole seconds with a base-size model.
const largeInputWords = 5000

// Predict tags a corpus file, or several documents.
type Predict struct {
	ModelOptions
	Model string
	Input corpus.File
	// Documents, if there are any, stand in for Input. They go into one output, by default
	// JSON Lines, in which each sentence names its file. An empty one is passed over.
	// One that can't be read doesn't stop the rest: see [UnreadError].
	Documents []corpus.File
	// OutputFormat is one that [corpus.NewWriter] takes. Without it, the extension
	// of OutputName decides, and otherwise Input is written back in its own layout.
	OutputFormat, OutputName string
	// Splitter replaces or adds to the model's rules for raw text.
	Splitter
	// KeepLabels fills in only the labels that the input leaves open, and decodes around the others.
	KeepLabels bool
	// Follow answers each line as it arrives, if [corpus.CanFollow] holds for Input.
	Follow bool
}

// UnreadError has the error of each document that could not be read. The output is complete for the others.
type UnreadError struct{ Causes []error }

func (e UnreadError) Error() string {
	return fmt.Sprintf("the output has all but %s, which could not be read:\n%v", english.Plural(len(e.Causes), "file", ""), errors.Join(e.Causes...))
}

// Unwrap returns the causes.
func (e UnreadError) Unwrap() []error { return e.Causes }

// Run writes the input to output with its tags filled in or replaced. It checks
// all of the input first, and then tags and writes a part at a time. By default, a large
// input is read in the device's fast precision if the model passes the check on a sample of it.
func (p Predict) Run(ctx context.Context, output io.Writer) (err error) {
	files := p.Documents
	if len(files) == 0 {
		files = []corpus.File{p.Input}
	}
	if err := p.check(files); err != nil {
		return err
	}
	found, err := p.locate(ctx, p.Model)
	if err != nil {
		return err
	}
	rules, err := p.Rules(found.splitting())
	if err != nil {
		return err
	}
	files = withSplitting(files, rules)
	found.hasOwnWords = p.SplitLike.Path != "" || p.KeepLabels // labels are of the words that the rules give

	follows := p.Follow && len(p.Documents) == 0 && corpus.CanFollow(p.Input)
	var checked dataset.Documents
	if !follows { // no weight has been read yet, so a bad file fails early
		checked, err = dataset.Check(ctx, found.host, files)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, checked.Close()) }()
		found.hasOwnWords = found.hasOwnWords || !checked.HasRawText
	}
	var large dataset.Text
	if checked.Words >= largeInputWords {
		large = checked.Text(ctx)
	}
	model, err := found.open(ctx, p.ModelOptions, large)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if follows {
		return p.write(ctx, model, corpus.Follow(ctx, files[0]), output, func(int) {})
	}
	streams := checked.Streams(ctx)
	if len(files) > 1 {
		streams = p.readable(ctx, streams, model.Task(), &checked.Unread)
	}
	if err := p.write(ctx, model, streams, output, model.runner.Host.Stage("tagging", checked.Sentences)); err != nil || len(checked.Unread) == 0 {
		return err
	}
	return UnreadError{checked.Unread}
}

// readable adds to unread the documents that have gone since they were checked, and those
// whose labels can't be kept. If that leaves none, it yields their errors.
func (p Predict) readable(ctx context.Context, streams iter.Seq2[*corpus.Stream, error], task corpus.Task, unread *[]error) iter.Seq2[*corpus.Stream, error] {
	return func(yield func(*corpus.Stream, error) bool) {
		found := false
		for stream, err := range streams {
			if err == nil && p.KeepLabels {
				err = checkLabels(stream, task)
			}
			if err != nil && ctx.Err() == nil {
				*unread = append(*unread, err)
				continue
			}
			found = true
			if !yield(stream, err) {
				return
			}
		}
		if !found {
			yield(nil, errors.Join(*unread...))
		}
	}
}

func checkLabels(stream *corpus.Stream, task corpus.Task) error {
	for part, err := range stream.Parts() {
		if err == nil {
			_, err = part.Partial(task)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p Predict) check(files []corpus.File) error {
	var problems settings.Problems
	problems.Require(p.Model != "", "--model is needed")
	problems.Require(files[0].Path != "", "--input is needed")
	if err := cmp.Or(problems.Err(), checkOutputFormat(p.OutputFormat)); err != nil {
		return err
	}
	for _, file := range files {
		if _, err := os.Lstat(file.Path); errors.Is(err, fs.ErrNotExist) && file.Path != "-" && file.Content == "" {
			return err
		}
	}
	return nil
}

// checkOutputFormat also refuses one that can't hold the labels of the given tasks.
func checkOutputFormat(name string, tasks ...corpus.Task) error {
	if _, err := corpus.NewWriter(io.Discard, name, tasks...); err != nil {
		return UsageError(err.Error())
	}
	return nil
}

// withSplitting gives it to the files that have none of their own.
func withSplitting(files []corpus.File, splitting *corpus.Splitting) (split []corpus.File) {
	for _, file := range files {
		file.Splitting = cmp.Or(file.Splitting, splitting)
		split = append(split, file)
	}
	return split
}

func (p Predict) write(ctx context.Context, model *Model, streams iter.Seq2[*corpus.Stream, error], to io.Writer, advance func(int)) error {
	if err := checkOutputFormat(p.OutputFormat, model.Task()); err != nil {
		return err
	}
	var output *corpus.Output
	for stream, err := range streams {
		if err == nil && output == nil {
			output, err = p.newOutput(stream, to, model.Task())
		}
		if err == nil {
			err = p.tagStream(ctx, model, stream, output, advance)
		}
		if err != nil {
			return err
		}
	}
	if output == nil { // the pipe had no words
		return nil
	}
	return output.Close()
}

func (p Predict) newOutput(first *corpus.Stream, to io.Writer, task corpus.Task) (*corpus.Output, error) {
	if len(p.Documents) > 0 {
		return corpus.NewJointOutput(to, task, p.OutputFormat, p.OutputName)
	}
	return first.NewOutput(to, task, p.OutputFormat, p.OutputName)
}

func (p Predict) tagStream(ctx context.Context, model *Model, stream *corpus.Stream, output *corpus.Output, advance func(int)) error {
	for part, err := range stream.Parts() {
		if err == nil {
			err = part.Recut(model.Cutter(ctx))
		}
		if err != nil {
			return err
		}
		known := part
		if p.KeepLabels {
			known, err = part.Partial(model.Task())
			if err == nil && model.scheme != nil {
				known, err = known.WithMorphology()
			}
			if err != nil {
				return err
			}
		}
		predictions, err := model.tag(ctx, known.Sentences, advance)
		if err != nil {
			return err
		}
		if err := output.Write(part, predictions); err != nil {
			return err
		}
	}
	return nil
}
