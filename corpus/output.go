package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/polyview/polyview/corpus/internal/format"
)

// Output writes a stream's parts with their predictions.
type Output struct {
	out     io.Writer
	task    Task
	writer  *Writer // nil if the input is written back in its own layout
	isJoint bool
}

// NewOutput writes in the format that --output-format names. Without that, it keeps the
// input's layout, as Corpus.Write does, unless the extension of path asks for another.
func (s *Stream) NewOutput(out io.Writer, task Task, named, path string) (*Output, error) {
	name := OutputFormat(named, path)
	if named == "" && (File{Path: path}).HasExtension(".parquet", ".xlsx", ".xls", ".ods") {
		return nil, fmt.Errorf("%s: that format is not written; end the name in .csv or .jsonl", path)
	}
	if name == "" || named == "" && s.fits(name, task) {
		return &Output{out: out, task: task}, s.CheckWritable(task)
	}
	return newOutput(out, task, name, named == "")
}

// NewJointOutput takes the parts of several files. By default it writes JSON Lines, in which each sentence names its file.
func NewJointOutput(out io.Writer, task Task, named, path string) (*Output, error) {
	o, err := newOutput(out, task, cmp.Or(OutputFormat(named, path), FormatJSONL), named == "")
	o.isJoint = true
	return o, err
}

func newOutput(out io.Writer, task Task, name string, byExtension bool) (*Output, error) {
	if byExtension && name == FormatLabelStudio && task != NER {
		name = FormatJSONL
	}
	if byExtension && name == FormatColumns && task == Dep {
		name = FormatCoNLLU
	}
	writer, err := NewWriter(out, name, task)
	return &Output{out: out, task: task, writer: writer}, err
}

// fits reports whether the file with new labels in it would be what an extension stands for.
func (r *reading) fits(name string, task Task) bool {
	if targets, err := r.survey.Targets(task); len(targets) == 0 && err == nil {
		// Plain text and the like become a format of their own, in the input's encoding.
		return name == FormatColumns && task == NER || name == FormatCoNLLU && task != NER
	}
	switch name {
	case FormatColumns:
		return r.format == name || r.format == FormatCoNLLU || r.survey.Delimiter == "\t"
	case FormatLabelStudio:
		return r.format == name || r.format == FormatJSONL
	}
	return r.format == name
}

// Write writes the next part.
func (o *Output) Write(part *Corpus, predictions []Prediction) error {
	if o.writer == nil {
		return part.Write(o.out, o.task, predictions)
	}
	records, err := part.predicted(o.task, predictions)
	if err != nil {
		return err
	}
	for i := 0; i < len(records) && o.isJoint; i++ {
		records[i].File = part.File.Path
	}
	return o.writer.Write(records...)
}

// Close ends the file. It does not close what the Output writes to.
func (o *Output) Close() error {
	if o.writer == nil {
		return nil
	}
	return o.writer.Close()
}

// Convert writes a stream's sentences in a format, as NewWriter takes it, with the labels that the file has.
// It returns the tasks whose labels it wrote, and those that the format has no place for.
func (s *Stream) Convert(ctx context.Context, out io.Writer, formatName string) (kept, dropped []Task, err error) {
	target, _ := formatNamed(formatName, func(f format.Format) bool { return f.Write != nil })
	d, err := s.describe(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, labels := range d.Labels {
		switch {
		case formatName != "" && !slices.Contains(target.Tasks, labels.Task):
			dropped = append(dropped, labels.Task)
		case labels.Problem != "":
			return nil, nil, errors.New(labels.Problem)
		default:
			kept = append(kept, labels.Task)
		}
	}
	writer, err := NewWriter(out, formatName, kept...)
	if err != nil {
		return nil, nil, err
	}
	for part, err := range s.Parts() {
		var records []Record
		if err == nil {
			records, err = part.withOwnLabels(kept)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		if err := writer.Write(records...); err != nil {
			return nil, nil, s.File().Errorf("%w", err)
		}
	}
	return kept, dropped, writer.Close()
}

func (c *Corpus) withOwnLabels(tasks []Task) ([]Record, error) {
	records := make([]Record, len(c.Sentences))
	for i := range records {
		records[i] = c.record(i)
		records[i].Labels = map[Task]Prediction{}
	}
	for _, task := range tasks {
		labeled, err := c.Partial(task)
		if err != nil {
			return nil, err
		}
		for i, sentence := range labeled.Sentences {
			records[i].Labels[task] = Prediction{Tags: sentence.Tags, Heads: sentence.Heads}
		}
	}
	return records, nil
}
