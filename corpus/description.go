package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Description is what a corpus file holds, and how it is read.
type Description struct {
	File      string   `json:"file"`
	Format    string   `json:"format"`
	Delimiter string   `json:"delimiter,omitempty"` // of a spreadsheet
	Encoding  string   `json:"encoding"`
	Gzipped   bool     `json:"gzipped"`
	RawText   bool     `json:"raw_text"`
	Columns   []Column `json:"columns"`

	Sentences   int `json:"sentences"`
	Words       int `json:"words"`
	Longest     int `json:"longest_sentence"` // in words
	LongestLine int `json:"longest_sentence_line"`

	Labels []Labels `json:"labels"` // for each task that the file has any for
	// Unread are the columns or keys that look like labels, but are read for no task.
	Unread []Column `json:"unread,omitempty"`
}

// Column is a column of a table (Number, and Name in its header) or a key of JSON Lines (Name), and what it Holds.
type Column = format.Column

// Labels is a file's labels for one task.
type Labels struct {
	Task Task `json:"task"`
	// Scheme is IOB1, IOB2, BIOES, BILOU or BMES for NER, and "universal" or "other" for POS.
	Scheme string `json:"scheme,omitempty"`
	// Counts has entities by type for NER, and otherwise words by tag or relation.
	Counts map[string]int `json:"counts,omitempty"`
	// Open counts the words whose label is left open, as only sentences to train on may have.
	Open int `json:"open,omitempty"`
	// Problem is why ReadPartial would refuse the file. There are then no counts.
	Problem string `json:"problem,omitempty"`
}

// Err says why the file is unusable for a task that it has labels for, or is nil.
func (d Description) Err() error {
	var problems []error
	for _, labels := range d.Labels {
		if labels.Problem != "" {
			problems = append(problems, errors.New(labels.Problem))
		}
	}
	return errors.Join(problems...)
}

// String is a line for each fact, without a last line break.
func (d Description) String() string {
	saved := d.Format
	if d.Delimiter != "" {
		saved += fmt.Sprintf(" with %q", d.Delimiter)
	}
	saved += ", " + d.Encoding
	if d.Gzipped {
		saved += ", gzipped"
	}
	var lines, columns []string
	add := func(name, value string) { lines = append(lines, fmt.Sprintf("%-11s%s", name+":", value)) }
	add("file", d.File)
	add("format", saved)
	for _, column := range d.Columns {
		columns = append(columns, column.Holds+" in "+column.String())
	}
	if len(columns) > 0 {
		add("columns", strings.Join(columns, ", "))
	}
	add("sentences", fmt.Sprint(d.Sentences))
	add("words", fmt.Sprint(d.Words))
	add("longest", fmt.Sprintf("%d words, at line %d", d.Longest, d.LongestLine))
	for _, labels := range d.Labels {
		add(string(labels.Task), labels.String())
	}
	if len(d.Unread) > 0 {
		names := make([]string, len(d.Unread))
		for i, column := range d.Unread {
			names[i] = column.String()
		}
		add("not read", strings.Join(names, ", ")+", which may hold labels")
	} else if len(d.Labels) == 0 {
		add("labels", "none")
	}
	return strings.Join(lines, "\n")
}

// String gives the scheme and the counts, the commonest first.
func (l Labels) String() string {
	if l.Problem != "" {
		return "not usable: " + l.Problem
	}
	ranked := tagging.CommonestFirst(l.Counts)
	for i, label := range ranked {
		ranked[i] = fmt.Sprint(label, " ", l.Counts[label])
	}
	counts := cmp.Or(strings.Join(ranked, ", "), "no entities")
	if l.Open > 0 {
		counts += fmt.Sprintf("; %d words left open", l.Open)
	}
	if l.Scheme == "" {
		return counts
	}
	return l.Scheme + "; " + counts
}
