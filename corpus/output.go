package corpus

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/corpus/internal/workbook"
)

var extensionFormats = map[string]string{
	".conllu": FormatCoNLLU, ".csv": FormatCSV, ".xlsx": FormatWorkbook, ".jsonl": FormatJSONL, ".ndjson": FormatJSONL, ".json": FormatLabelStudio,
	".tsv": FormatColumns, ".iob": FormatColumns, ".iob2": FormatColumns, ".bio": FormatColumns,
}

// OutputFormat returns the format that --output-format names or, without that, the
// extension of --output. It returns nothing if neither decides.
func OutputFormat(named, path string) string {
	byExtension := extensionFormats[strings.ToLower(filepath.Ext(path))]
	if named == FormatEntities && byExtension == FormatWorkbook {
		return FormatEntitiesWorkbook
	}
	return cmp.Or(named, byExtension)
}

// CheckOutputName refuses a name that promises a binary format other than the one that would be written.
func CheckOutputName(named, path string) error {
	file, name := File{Path: path}, OutputFormat(named, path)
	switch {
	case file.HasExtension(".parquet", ".xls", ".xlsm", ".ods"):
		return fmt.Errorf("%s: that format is not written; end the name in .xlsx, .csv or .jsonl", path)
	case file.HasExtension(".xlsx") && name != FormatWorkbook && name != FormatEntitiesWorkbook:
		return fmt.Errorf("%s: the name is a workbook's, but the format is %s; choose another name", path, name)
	}
	return nil
}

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
	if err := CheckOutputName(named, path); err != nil {
		return nil, err
	}
	if name == FormatWorkbook && s.WordCount() > workbook.MaxRows {
		return nil, s.File().Errorf("%d words are more than the %d rows of a workbook; write CSV instead", s.WordCount(), workbook.MaxRows)
	}
	if name == "" || named == "" && s.fits(name, task) {
		return &Output{out: out, task: task}, s.CheckWritable(task)
	}
	return newOutput(out, task, name, named == "")
}

// NewJointOutput takes the parts of several files. By default it writes JSON Lines, in which each sentence names its file.
func NewJointOutput(out io.Writer, task Task, named, path string) (*Output, error) {
	if err := CheckOutputName(named, path); err != nil {
		return nil, err
	}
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
	for i := 0; i < len(records) && (o.isJoint || listsEntities(o.writer.format.Name)); i++ {
		records[i].File = part.File.Path
	}
	if o.writer.format.Name == FormatWorkbook { // which is for correcting
		return o.writer.WriteGuesses(records...)
	}
	return o.writer.Write(records...)
}

func listsEntities(name string) bool { return name == FormatEntities || name == FormatEntitiesWorkbook }

// Close ends the file. It does not close what the Output writes to.
func (o *Output) Close() error {
	if o.writer == nil {
		return nil
	}
	return o.writer.Close()
}
