package corpus

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Conversion says what became of a file's content.
type Conversion struct {
	Format string
	// IsCopy says that the file was in that format already, so that nothing has changed but its encoding.
	IsCopy bool
	// Kept and Dropped are the tasks whose labels were written, and those that the format has no place for.
	Kept, Dropped []Task
	// LeftOut names what else the file had, such as "comments" or "LEMMA".
	LeftOut []string
}

// Convert writes a stream's sentences, with the labels that the file has, in the
// format that --output-format names or, without that, the extension of path.
func (s *Stream) Convert(ctx context.Context, out io.Writer, named, path string) (Conversion, error) {
	if err := CheckOutputName(named, path); err != nil {
		return Conversion{}, err
	}
	d, err := s.describe(ctx)
	if err != nil {
		return Conversion{}, err
	}
	c, err := s.planConversion(d, OutputFormat(named, path))
	if err != nil {
		return c, err
	}
	c.IsCopy = s.format == c.Format && s.needsNoRewriting(c, named, path)
	if c.IsCopy {
		return c, s.copyTo(ctx, out)
	}
	c.LeftOut, err = s.rewrite(ctx, out, c)
	return c, err
}

func (s *Stream) planConversion(d Description, name string) (c Conversion, err error) {
	target, _ := formatNamed(name, isWritten)
	for _, labels := range d.Labels {
		switch {
		case name != "" && !slices.Contains(target.Tasks, labels.Task):
			c.Dropped = append(c.Dropped, labels.Task)
		case labels.Problem != "":
			return c, errors.New(labels.Problem)
		default:
			c.Kept = append(c.Kept, labels.Task)
		}
	}
	if listsEntities(name) && len(c.Kept) == 0 {
		return c, s.File().Errorf("there are no entities to list; tag the file with predict")
	}
	c.Format = cmp.Or(name, defaultFormat(c.Kept))
	return c, nil
}

// needsNoRewriting is for a file that is in the wanted format. Rewriting splits raw text, applies
// the flags that say how to read, and gives the plain layout of a format that is asked for by name.
func (s *Stream) needsNoRewriting(c Conversion, named, path string) bool {
	switch file := s.File(); {
	case file.Columns != "" || file.TagNames != "":
		return false
	case c.Format == FormatLabelStudio: // a person's annotations would become predictions
		return len(c.Kept) > 0 || !s.IsRawText()
	case c.Format == FormatColumns && File{Path: path}.HasExtension(".tsv") && !s.survey.Typed:
		return false
	}
	return !s.IsRawText() && (named == "" || s.survey.IsUsual || c.Format == FormatWorkbook)
}

// copyTo writes text in UTF-8, and a workbook as it is.
func (s *Stream) copyTo(ctx context.Context, out io.Writer) error {
	if s.document.IsZip {
		saved, err := s.document.Bytes()
		if err == nil {
			_, err = io.Copy(out, saved)
		}
		return err
	}
	text := bufio.NewWriter(out) // which keeps its first error for Flush
	_, _ = text.WriteString(s.document.Mark)
	for line, err := range s.document.Fragments {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		_, _ = text.WriteString(line.Mark + line.Text + line.End)
	}
	return text.Flush()
}

func (s *Stream) rewrite(ctx context.Context, out io.Writer, c Conversion) (leftOut []string, err error) {
	writer, err := NewWriter(out, c.Format, c.Kept...)
	if err != nil {
		return nil, err
	}
	writer.hasGuesses = s.survey.HasGuesses
	if c.Format != FormatJSONL || s.format != FormatJSONL { // which repeats the other keys
		for _, field := range s.survey.Unread() {
			leftOut = append(leftOut, field.String())
		}
	}
	read := s.columnsRead(slices.Concat(c.Kept, c.Dropped))
	for part, err := range s.Parts() {
		var records []Record
		if err == nil {
			records, err = part.withOwnLabels(c.Kept)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for i := 0; i < len(records) && listsEntities(c.Format); i++ {
			records[i].File = part.File.Path
		}
		if err := writer.Write(records...); err != nil {
			return nil, s.File().Errorf("%w", err)
		}
		leftOut = part.addExtras(leftOut, read, c.Format != FormatJSONL)
	}
	return leftOut, writer.Close()
}

func (s *Stream) columnsRead(tasks []Task) []Column {
	read := append([]Column{s.survey.Layout.Words}, s.survey.Markers...)
	for _, task := range tasks {
		read = append(read, s.columnsOf(task)...)
	}
	return read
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
			if records[i].Unreviewed || c.File.Untouched { // so that guesses don't become gold on the way
				records[i].Guess = guessChecksum(task, records[i].Labels[task])
			}
		}
	}
	return records, nil
}

// mostExtras fill a few lines. A file may have new keys on every line.
const mostExtras = 20

// addExtras adds the names of what a part holds besides the columns or keys that are read.
func (c *Corpus) addExtras(names []string, read []Column, withKeys bool) []string {
	add := func(name string) {
		if len(names) < mostExtras && !slices.Contains(names, name) {
			names = append(names, strings.Clone(name))
		}
	}
	for _, block := range c.blocks {
		if block.Extras != nil {
			for _, name := range block.Extras(read) {
				add(name)
			}
		}
		if !withKeys || len(block.Records) == 0 || block.Records[0].Others == nil {
			continue
		}
		for key := range gjson.Parse("{" + block.Records[0].Others() + "}").ForEach {
			name := strings.TrimPrefix(key.Str, "input_")
			if !slices.ContainsFunc(read, func(column Column) bool { return strings.EqualFold(column.Name, name) }) {
				add(fmt.Sprintf("%.40q", name))
			}
		}
	}
	return names
}

// MayHoldLabels is false only for a file that can be read, and has nothing but words or text.
func MayHoldLabels(ctx context.Context, file File) bool {
	stream, err := OpenStreamContext(ctx, file)
	if err != nil {
		return !errors.Is(err, ErrEmpty)
	}
	defer func() { _ = stream.Close() }() // it was only read
	for part, err := range stream.Parts() {
		if cmp.Or(err, ctx.Err()) != nil || len(part.addExtras(nil, stream.columnsRead(nil), true)) > 0 {
			return true
		}
	}
	d := stream.describeLayout()
	return len(d.Labels)+len(d.Unread) > 0
}
