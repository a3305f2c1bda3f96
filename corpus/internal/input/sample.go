package input

import "strings"

const (
	// SampleLines show how a file is laid out.
	SampleLines = 1000
	sampleBytes = 1 << 18

	// EnoughLines make a pattern in them more than chance.
	EnoughLines = 10
	// DocumentStart opens a line that CoNLL-2003 puts between documents.
	DocumentStart = "-DOCSTART-"
)

// Sample is the start of a document, from which its format and columns are inferred.
type Sample struct {
	Body []Line // neither blank nor possible comments, unless there are no others
	Head []Line // all but the blank ones; a spreadsheet's empty rows have tabs
}

// HasBreaks reports whether blank lines stand between the others.
func (s Sample) HasBreaks() bool {
	last := len(s.Head) - 1
	return last > 0 && s.Head[last].Number-s.Head[0].Number > last
}

// FirstLine returns the number of the body's first line.
func (s Sample) FirstLine() int {
	if len(s.Body) == 0 {
		return 1
	}
	return s.Body[0].Number
}

// lineQuota keeps lines until it has enough.
type lineQuota struct {
	lines []Line
	bytes int
}

func (q *lineQuota) isFull() bool { return len(q.lines) == SampleLines || q.bytes >= sampleBytes }

func (q *lineQuota) add(line Line) {
	if !q.isFull() {
		line.Text = strings.Clone(line.Text) // so as not to keep the text around it
		q.lines, q.bytes = append(q.lines, line), q.bytes+len(line.Text)
	}
}

// Sample stops early at input that is past the limits, which its format then refuses.
func (d *Document) Sample() (Sample, error) {
	if d.IsParquet || d.IsZip {
		return Sample{}, nil
	}
	var plain, hashed, head lineQuota
	seen, stopped := 0, false
	for line, err := range d.Lines(MaxRowBytes) {
		if err != nil && !line.Continues {
			return Sample{}, err
		}
		seen += line.Size()
		line.Text = line.Text[:min(len(line.Text), sampleBytes)]
		if !line.IsBlank() || strings.Contains(line.Text, "\t") {
			head.add(line)
		}
		if text := strings.TrimSpace(line.Text); strings.HasPrefix(text, "#") {
			hashed.add(line)
		} else if text != "" && !strings.HasPrefix(text, DocumentStart) {
			plain.add(line)
		}
		stopped = plain.isFull() || line.Continues || seen > maxFillerBytes
		if stopped {
			break
		}
	}
	switch {
	case len(plain.lines) > 0:
		return Sample{plain.lines, head.lines}, nil
	case len(hashed.lines) > 0 || stopped:
		return Sample{hashed.lines, head.lines}, nil
	}
	return Sample{}, EmptyError(d.File)
}
