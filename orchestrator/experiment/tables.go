package experiment

import (
	"fmt"
	"slices"
	"strings"
)

// absent stands where there is no figure.
const absent = "-"

// table is what the terminal, Markdown and LaTeX show alike.
type table struct {
	title string
	// header starts with the columns of names.
	header []string
	rows   []tableRow
}

type tableRow struct {
	names  []string
	oracle bool
	cells  []*Cell // nil where the row has none
}

// style is how a format writes what is not a plain figure.
type style struct {
	escape                    func(string) string
	plusMinus, oracle, single string
	// marks has a format for a mean with each mark.
	marks map[Mark]string
}

// varying tells the parts of the conditions that the tables must show.
func (r *Results) varying() (variants, labeled, unlabeled bool) {
	for _, cell := range r.Cells {
		if first := r.Cells[0]; cell.Source == "" {
			variants, labeled, unlabeled = variants || cell.Variant != "", labeled || cell.Labeled != first.Labeled, unlabeled || cell.Unlabeled != first.Unlabeled
		}
	}
	return variants, labeled, unlabeled
}

// tables has one with all the columns for a single target, and otherwise one for each measure and view.
func (r *Results) tables() (tables []table) {
	if targets, _ := group(r.Cells, func(c Cell) string { return c.Target }); len(targets) == 1 {
		title := fmt.Sprintf("Scores on the %s set of %s", r.ScoredOn, targets[0])
		return []table{r.table(title, r.Cells, func(c Column) string { return c.Measure + ", " + c.View + " view" })}
	}
	parts, cells := group(r.Cells, func(c Cell) Column { return Column{Measure: c.Measure, View: c.View} })
	for _, part := range parts {
		title := fmt.Sprintf("%s of the %s view on the %s sets", part.Measure, part.View, r.ScoredOn)
		tables = append(tables, r.table(title, cells[part], func(c Column) string { return c.Target }))
	}
	return tables
}

func (r *Results) table(title string, cells []Cell, heading func(Column) string) table {
	variants, labeled, unlabeled := r.varying()
	shown := func(names ...string) (kept []string) {
		for i, show := range []bool{true, variants, labeled, unlabeled} {
			if show {
				kept = append(kept, names[i])
			}
		}
		return kept
	}
	t := table{title: title, header: shown("method", "variant", "labelled", "unlabelled")}
	columns, _ := group(cells, func(c Cell) Column { return c.Column })
	for _, column := range columns {
		t.header = append(t.header, heading(column))
	}
	conditions, byCondition := group(cells, func(c Cell) Condition { return c.Condition })
	for _, c := range conditions {
		name := Condition{Method: c.Method, Source: c.Source}.describe(false, false)
		row := tableRow{names: shown(name, c.Variant, c.Labeled, c.Unlabeled), oracle: byCondition[c][0].Oracle, cells: make([]*Cell, len(columns))}
		for _, cell := range byCondition[c] {
			row.cells[slices.Index(columns, cell.Column)] = &cell
		}
		t.rows = append(t.rows, row)
	}
	return t
}

// lines returns the header and the rows, written in the style.
func (t table) lines(s style) [][]string {
	escaped := func(names []string) (line []string) {
		for _, name := range names {
			line = append(line, s.escape(name))
		}
		return line
	}
	lines := [][]string{escaped(t.header)}
	for _, row := range t.rows {
		line := escaped(row.names)
		if row.oracle {
			line[0] += s.oracle
		}
		for _, cell := range row.cells {
			line = append(line, s.cell(cell))
		}
		lines = append(lines, line)
	}
	return lines
}

func (s style) cell(c *Cell) string {
	switch {
	case c == nil:
		return absent
	case c.Mean == nil:
		return "failed"
	}
	text := s.marked(c.Mark, fmt.Sprintf("%.2f", *c.Mean))
	if c.Deviation == nil {
		text += s.single
	} else {
		text += fmt.Sprintf(" %s %.2f", s.plusMinus, *c.Deviation)
	}
	if c.Failed > 0 {
		text += fmt.Sprintf(" (%d failed)", c.Failed)
	}
	return text
}

func (s style) marked(mark Mark, text string) string {
	if mark == "" {
		return text
	}
	return fmt.Sprintf(s.marks[mark], text)
}

const (
	oneViewNote = "A source, or a method that doesn't train, has one view, which stands under the target view."
	marksNote   = "Rows with the same sizes and five or more runs are compared by almost stochastic order"
)

// notes explain the marks that the tables have, and tell of the tuning and of failures.
func (r *Results) notes(s style) (notes []string) {
	add := func(has func(Cell) bool, note string) {
		if slices.ContainsFunc(r.Cells, has) {
			notes = append(notes, note)
		}
	}
	add(func(c Cell) bool { return c.Deviation != nil }, "Mean "+s.plusMinus+" standard deviation over seeds and samples.")
	add(func(c Cell) bool { return c.Mark != "" }, fmt.Sprintf("%s: %s is the highest mean and wins against all others, %s is the highest without that, and %s loses to the highest.",
		marksNote, s.marked(Significant, "x"), s.marked(Highest, "x"), s.marked(Beaten, "x")))
	add(func(c Cell) bool { return len(c.Scores) == 1 }, strings.TrimSpace(s.single)+" A single run.")
	add(func(c Cell) bool { return c.Oracle }, strings.TrimSpace(s.oracle)+" An oracle: it reads the labels that it is scored on.")
	add(func(c Cell) bool { return c.Source != "" || !c.Method.Trains() }, oneViewNote)
	for _, choice := range r.Choices {
		notes = append(notes, s.escape(fmt.Sprintf("Tuned for %s: %s (%s).", choice.Method, describeSettings(choice.Settings), r.basis(choice))))
	}
	if failed := slices.DeleteFunc(slices.Clone(r.Runs), func(run RunResult) bool { return run.Error == "" }); len(failed) > 0 {
		notes = append(notes, fmt.Sprintf("Failed: %d of %s, counting any tuning. The errors are in results.json.", len(failed), counted(len(r.Runs), "run")))
	}
	return notes
}

func (r *Results) basis(c Choice) string {
	return fmt.Sprintf("%.2f %s on the development set of %s, the best of %d", c.Score, measuresOf(r.Task)[0].name, c.Language, c.Candidates)
}
