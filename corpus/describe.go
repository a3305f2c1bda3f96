package corpus

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Describe reads a file of any size, a part at a time, and says what it holds.
// It refuses what ReadWords refuses; a mistake in the labels is a Labels.Problem.
func Describe(file File) (Description, error) {
	return DescribeContext(context.Background(), file)
}

// DescribeContext is Describe that stops with ctx's error when ctx ends.
func DescribeContext(ctx context.Context, file File) (Description, error) {
	stream, err := OpenStreamContext(ctx, file)
	if err != nil {
		return Description{}, err
	}
	defer func() { _ = stream.Close() }()
	return stream.describe(ctx)
}

func (s *Stream) describe(ctx context.Context) (Description, error) {
	d := s.describeLayout()
	for part, err := range s.Parts() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Description{}, err
		}
		for _, sentence := range part.Sentences {
			if len(sentence.Words) > d.Longest {
				d.Longest, d.LongestLine = len(sentence.Words), sentence.Line
			}
		}
		for i := range d.Labels {
			d.Labels[i].count(part)
		}
	}
	// A column that the user named is tried for each task, but is meant for one.
	usable := slices.DeleteFunc(slices.Clone(d.Labels), func(l Labels) bool { return l.Problem != "" })
	d.Labels = slices.DeleteFunc(d.Labels, func(l Labels) bool {
		return l.Problem != "" && slices.ContainsFunc(usable, func(other Labels) bool { return slices.Equal(s.columnsOf(l.Task), s.columnsOf(other.Task)) })
	})
	for _, labels := range d.Labels {
		columns := s.columnsOf(labels.Task)
		for i, column := range columns {
			column.Holds = string(labels.Task) + " labels"
			if i < len(columns)-1 {
				column.Holds = "heads"
			}
			d.Columns = append(d.Columns, column)
		}
	}
	return d, nil
}

func (s *Stream) columnsOf(task Task) (columns []Column) {
	fields, _ := s.survey.Labels(task) // counting reports the error
	for _, field := range fields {
		columns = append(columns, field.Column)
	}
	return columns
}

func (s *Stream) describeLayout() Description {
	encoding, _ := htmlindex.Name(s.document.Encoding) // the default has no name
	d := Description{
		File: s.File().Name(), Format: s.format, Delimiter: s.survey.Delimiter, Gzipped: s.document.Gzipped, RawText: s.IsRawText(),
		Encoding: cmp.Or(encoding, "utf-8"), Sentences: s.Sentences(), Words: s.WordCount(), Columns: []Column{}, Labels: []Labels{},
	}
	if words := s.survey.Layout.Words; words != (Column{}) {
		words.Holds = "words"
		if d.RawText {
			words.Holds = "text"
		}
		d.Columns = append([]Column{words}, s.survey.Markers...)
	}
	for _, task := range []Task{NER, POS, Dep} {
		fields, err := s.survey.Labels(task)
		last := len(fields) - 1
		if s.survey.Untagged != nil || (last < 0 || fields[last].IsBlank()) && err == nil {
			continue
		}
		labels := Labels{Task: task, Counts: map[string]int{}}
		if task == NER && err == nil {
			labels.Scheme = fields[0].Entities.Scheme().Name
		} else if task == POS {
			labels.Scheme = "universal"
		}
		d.Labels = append(d.Labels, labels)
	}
	for _, field := range s.survey.Unread() {
		field.Holds = "what may be labels"
		d.Unread = append(d.Unread, field.Column)
	}
	return d
}

// count takes in a part's labels.
func (l *Labels) count(part *Corpus) {
	if len(part.Sentences) == 0 || l.Problem != "" {
		return
	}
	labeled, err := part.Partial(l.Task)
	if err != nil {
		*l = Labels{Task: l.Task, Problem: err.Error()}
		return
	}
	for _, sentence := range labeled.Sentences {
		tags := sentence.Tags
		for i, tag := range tags {
			if tag == Open || l.Task == Dep && sentence.Heads[i] == OpenHead {
				l.Open++
			}
		}
		if l.Task == NER {
			tags = nil
			for _, span := range Spans(sentence.Tags) {
				tags = append(tags, span.Type)
			}
		}
		for _, tag := range tags {
			if tag == Open {
				continue
			}
			if l.Task == POS && !tagging.IsUniversal(tag) {
				l.Scheme = "other"
			}
			l.Counts[strings.Clone(tag)]++ // or the map would keep the text around it
		}
	}
}
