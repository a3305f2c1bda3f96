package corpus

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/format/labelstudio"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Record is a sentence to be written: its Words, any Labels by task and, if it was split from
// raw text, that Text, its Line and where it Starts there. It holds on to nothing else of its file.
type Record = format.Record

// Record returns a sentence without labels.
func (c *Corpus) Record(sentence int) Record {
	record := c.record(sentence)
	record.Others, record.Wording, record.Fused = nil, nil, slices.Clone(record.Fused)
	record.Text, record.Words = strings.Clone(record.Text), slices.Clone(record.Words)
	for i, word := range record.Words {
		record.Words[i] = strings.Clone(word)
	}
	for i, token := range record.Fused {
		record.Fused[i].Text = strings.Clone(token.Text)
	}
	return record
}

// LabelStudioConfig returns the labelling configuration that goes with a label-studio file.
func LabelStudioConfig(entityTypes []string) string { return labelstudio.Config(entityTypes) }

// Writer writes a new file in UTF-8, a sentence at a time.
type Writer struct {
	// Labels, if set before the first sentence, are offered in a workbook besides those that its sentences have.
	Labels []string

	out        *bufio.Writer
	format     format.Format
	tasks      []Task
	hasGuesses bool
	count      int
	encoder    format.Encoder // is made for the first sentence
}

// NewWriter returns a Writer of sentences that each have labels for just the given tasks, which may be none.
// Without a format, it writes columns for entities or bare words, and otherwise CoNLL-U.
func NewWriter(out io.Writer, formatName string, tasks ...Task) (*Writer, error) {
	found, names := formatNamed(cmp.Or(formatName, defaultFormat(tasks)), isWritten)
	if found.Name == "" {
		return nil, fmt.Errorf("unknown --output-format %q; use %s", formatName, names)
	}
	for _, task := range tasks {
		if !slices.Contains(found.Tasks, task) {
			_, names = formatNamed("", func(f format.Format) bool { return slices.Contains(f.Tasks, task) })
			return nil, fmt.Errorf("%s can't hold %s labels; choose %s with --output-format", found.Name, task, names)
		}
	}
	return &Writer{out: bufio.NewWriter(out), format: found, tasks: tasks}, nil
}

func defaultFormat(tasks []Task) string {
	if slices.Contains(tasks, POS) || slices.Contains(tasks, Dep) {
		return FormatCoNLLU
	}
	return FormatColumns
}

func isWritten(f format.Format) bool { return f.Write != nil || f.Encode != nil }

// Write writes some sentences. Their labels may be Open, and either all or none of them have confidences.
func (w *Writer) Write(records ...Record) error {
	for _, record := range records {
		if err := w.write(record); err != nil {
			return fmt.Errorf("the sentence from line %d: %w", record.Line, err)
		}
	}
	return w.out.Flush()
}

func (w *Writer) write(record Record) error {
	if err := w.check(record); err != nil {
		return err
	}
	if entities, found := record.Labels[NER]; found {
		entities.Tags, record.Labels = tagging.IOB2.Convert(entities.Tags), maps.Clone(record.Labels)
		record.Labels[NER] = entities
	}
	w.count++
	return w.started().Write(w.count, record)
}

func (w *Writer) started() format.Encoder {
	switch {
	case w.encoder != nil:
	case w.format.Encode != nil:
		w.encoder = w.format.Encode(w.out, format.Outlook{Labels: w.Labels, HasGuesses: w.hasGuesses})
	default:
		w.encoder = &textEncoder{Format: w.format, out: w.out}
	}
	return w.encoder
}

func (w *Writer) check(record Record) error {
	hasWordRows := slices.Contains([]string{FormatColumns, FormatCoNLLU, FormatCSV, FormatWorkbook}, w.format.Name)
	if at := slices.IndexFunc(record.Words, func(word string) bool { return word == "" || hasWordRows && strings.ContainsAny(word, "\t\r\n") }); at >= 0 {
		return fmt.Errorf("the word %.40q can't stand in a column; correct it, or use --output-format jsonl", record.Words[at])
	}
	if len(record.Words) == 0 || len(record.Labels) != len(w.tasks) {
		return fmt.Errorf("%d words, with labels for %d tasks instead of %d", len(record.Words), len(record.Labels), len(w.tasks))
	}
	for _, task := range w.tasks {
		if _, err := checkLabels(task, record.Words, record.Labels[task], true); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the file. It does not close what the Writer writes to.
func (w *Writer) Close() error {
	if err := w.started().Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

// textEncoder serves the formats in which each sentence is a text of its own.
type textEncoder struct {
	format.Format
	out    io.Writer
	isOpen bool
}

func (e *textEncoder) Write(number int, record Record) error {
	_, err := io.WriteString(e.out, e.opening(record)+e.Format.Write(number, record))
	return err
}

func (e *textEncoder) Close() error {
	_, err := io.WriteString(e.out, e.opening(Record{})+e.Closing)
	return err
}

func (e *textEncoder) opening(first Record) string {
	if e.isOpen || e.Opening == nil {
		return ""
	}
	e.isOpen = true
	return e.Opening(first)
}
