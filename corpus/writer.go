package corpus

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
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
	record.Others = nil
	record.Text, record.Words = strings.Clone(record.Text), slices.Clone(record.Words)
	for i, word := range record.Words {
		record.Words[i] = strings.Clone(word)
	}
	return record
}

var extensionFormats = map[string]string{
	".conllu": FormatCoNLLU, ".csv": FormatCSV, ".jsonl": FormatJSONL, ".ndjson": FormatJSONL, ".json": FormatLabelStudio,
	".tsv": FormatColumns, ".iob": FormatColumns, ".iob2": FormatColumns, ".bio": FormatColumns,
}

// OutputFormat returns the format that --output-format names or, without that, the
// extension of --output. It returns nothing if neither decides.
func OutputFormat(named, path string) string {
	return cmp.Or(named, extensionFormats[strings.ToLower(filepath.Ext(path))])
}

// LabelStudioConfig returns the labelling configuration that goes with a label-studio file.
func LabelStudioConfig(entityTypes []string) string { return labelstudio.Config(entityTypes) }

// Writer writes a new file in UTF-8, a sentence at a time.
type Writer struct {
	out    io.Writer
	format format.Format
	tasks  []Task
	count  int
	isSure bool // the first sentence had no confidences
}

// NewWriter returns a Writer of sentences that each have labels for just the given tasks, which may be none.
// Without a format, it writes columns for entities or bare words, and otherwise CoNLL-U.
func NewWriter(out io.Writer, formatName string, tasks ...Task) (*Writer, error) {
	if formatName == "" {
		formatName = FormatColumns
		if slices.Contains(tasks, POS) || slices.Contains(tasks, Dep) {
			formatName = FormatCoNLLU
		}
	}
	found, names := formatNamed(formatName, func(f format.Format) bool { return f.Write != nil })
	if found.Name == "" {
		return nil, fmt.Errorf("unknown --output-format %q; use %s", formatName, names)
	}
	for _, task := range tasks {
		if !slices.Contains(found.Tasks, task) {
			_, names = formatNamed("", func(f format.Format) bool { return slices.Contains(f.Tasks, task) })
			return nil, fmt.Errorf("%s can't hold %s labels; choose %s with --output-format", found.Name, task, names)
		}
	}
	return &Writer{out: out, format: found, tasks: tasks}, nil
}

// Write writes some sentences. Their labels may be Open, and either all or none of them have confidences.
func (w *Writer) Write(records ...Record) error {
	var text strings.Builder
	for _, record := range records {
		if err := w.check(record); err != nil {
			return fmt.Errorf("the sentence from line %d: %w", record.Line, err)
		}
		if entities, found := record.Labels[NER]; found {
			entities.Tags, record.Labels = tagging.IOB2.Convert(entities.Tags), maps.Clone(record.Labels)
			record.Labels[NER] = entities
		}
		if w.count == 0 && w.format.Opening != nil {
			text.WriteString(w.format.Opening(record))
		}
		w.count++
		text.WriteString(w.format.Write(w.count, record))
	}
	_, err := io.WriteString(w.out, text.String())
	return err
}

func (w *Writer) check(record Record) error {
	isJSON := w.format.Name != FormatColumns && w.format.Name != FormatCoNLLU && w.format.Name != FormatCSV
	if at := slices.IndexFunc(record.Words, func(word string) bool { return word == "" || !isJSON && strings.ContainsAny(word, "\t\r\n") }); at >= 0 {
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
	_, labels := record.Only()
	if w.count == 0 {
		w.isSure = len(labels.Confidences) == 0
	}
	if w.isSure != (len(labels.Confidences) == 0) && w.format.Name == FormatCSV {
		return fmt.Errorf("only some sentences have confidences")
	}
	return nil
}

// Close ends the file. It does not close what the Writer writes to.
func (w *Writer) Close() error {
	text := w.format.Closing
	if w.count == 0 && w.format.Opening != nil {
		text = w.format.Opening(Record{}) + text
	}
	_, err := io.WriteString(w.out, text)
	return err
}
