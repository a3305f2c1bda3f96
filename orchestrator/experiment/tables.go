package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
)

// absent stands where there is no figure.
const absent = "-"

// varying tells the sizes that the tables must show.
func (r *Results) varying() (labeled, unlabeled bool) {
	cells := where(r.Cells, func(c Cell) bool { return c.Source == "" })
	return len(group(cells, func(c Cell) string { return c.Labeled })) > 1, len(group(cells, func(c Cell) string { return c.Unlabeled })) > 1
}

// tables has one with all the columns for a single target, and otherwise one for each measure and view.
func (r *Results) tables() (tables []report.Table) {
	if targets := keysOf(r.Cells, targetOf); len(targets) == 1 {
		title := fmt.Sprintf("Scores on the %s set of %s", r.ScoredOn, targets[0])
		return []report.Table{r.table(title, r.Cells, func(c Cell) string { return c.Measure + ", " + c.View + " view" })}
	}
	for _, cells := range group(r.Cells, func(c Cell) Column { return Column{Measure: c.Measure, View: c.View} }) {
		title := fmt.Sprintf("%s of the %s view on the %s sets", cells[0].Measure, cells[0].View, r.ScoredOn)
		tables = append(tables, r.table(title, cells, targetOf))
	}
	return tables
}

func targetOf(c Cell) string { return c.Target }

func (r *Results) table(title string, cells []Cell, heading func(Cell) string) report.Table {
	variants := slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Variant != "" })
	labeled, unlabeled := r.varying()
	shown := func(names ...string) (kept []string) {
		for i, show := range []bool{true, variants, labeled, unlabeled} {
			if show {
				kept = append(kept, names[i])
			}
		}
		return kept
	}
	t := report.Table{Title: title, Names: shown("method", "variant", "labelled", "unlabelled"), Columns: keysOf(cells, heading)}
	for _, own := range group(cells, func(c Cell) Condition { return c.Condition }) {
		c := own[0]
		name := Condition{Method: c.Method, Source: c.Source}.describe(false, false)
		t.Rows = append(t.Rows, report.Row{Names: shown(name, c.Variant, c.Labeled, c.Unlabeled), Oracle: c.Oracle, Cells: layOut(own, t.Columns, heading)})
	}
	return t
}

// layOut puts each cell in its column.
func layOut(cells []Cell, columns []string, columnOf func(Cell) string) []report.Cell {
	laid := make([]report.Cell, len(columns))
	for _, c := range cells {
		shown := report.Cell{Runs: len(c.Scores), Failed: c.Failed, Mark: string(c.Mark)}
		if c.Mean != nil {
			shown.Mean = *c.Mean
		}
		if c.Deviation != nil {
			shown.Deviation = *c.Deviation
		}
		laid[slices.Index(columns, columnOf(c))] = shown
	}
	return laid
}

// style is how a format writes what is not a plain figure.
type style struct {
	escape                    func(string) string
	plusMinus, oracle, single string
	// marks has a format for a mean with each mark.
	marks map[Mark]string
}

// lines returns a table's header and rows.
func (s style) lines(t report.Table) [][]string {
	escaped := func(names []string) (line []string) {
		for _, name := range names {
			line = append(line, s.escape(name))
		}
		return line
	}
	lines := [][]string{escaped(slices.Concat(t.Names, t.Columns))}
	for _, row := range t.Rows {
		line := escaped(row.Names)
		if row.Oracle {
			line[0] += s.oracle
		}
		for _, cell := range row.Cells {
			line = append(line, s.cell(cell))
		}
		lines = append(lines, line)
	}
	return lines
}

func (s style) cell(c report.Cell) string {
	switch {
	case c.Runs+c.Failed == 0:
		return absent
	case c.Runs == 0:
		return "failed"
	}
	text := s.marked(Mark(c.Mark), fmt.Sprintf("%.2f", c.Mean))
	if c.Runs == 1 {
		text += s.single
	} else {
		text += fmt.Sprintf(" %s %.2f", s.plusMinus, c.Deviation)
	}
	if c.Failed > 0 {
		text += fmt.Sprintf(" (%d failed)", c.Failed)
	}
	return text
}

func (s style) marked(mark Mark, text string) string {
	return fmt.Sprintf(cmp.Or(s.marks[mark], "%s"), text)
}

// notes explain the marks that the tables have, and tell of the tuning and of failures.
func (r *Results) notes(s style) (notes []string) {
	add := func(has func(Cell) bool, note string) {
		if slices.ContainsFunc(r.Cells, has) {
			notes = append(notes, note)
		}
	}
	add(func(c Cell) bool { return c.Deviation != nil }, "Mean "+s.plusMinus+" standard deviation over seeds and samples.")
	add(func(c Cell) bool { return c.Mark != "" }, fmt.Sprintf("Methods that train, with the same sizes and five or more runs, are compared by almost stochastic order: "+
		"%s is the highest mean and wins against all others, %s is the highest without that, and %s loses to the highest.",
		s.marked(Significant, "x"), s.marked(Highest, "x"), s.marked(Beaten, "x")))
	add(func(c Cell) bool { return len(c.Scores) == 1 }, strings.TrimSpace(s.single)+" A single run.")
	add(func(c Cell) bool { return c.Oracle }, strings.TrimSpace(s.oracle)+" An oracle: it reads the labels that it is scored on.")
	add(func(c Cell) bool { return !c.Method.Trains() }, "A source, or a method that doesn't train, has one view, which stands under the target view.")
	for _, c := range r.Choices {
		notes = append(notes, s.escape(fmt.Sprintf("Tuned for %s: %s (%.2f %s on the development set of %s, the best of %d).",
			c.Method, describeSettings(c.Settings), c.Score, eval.Measure(mainTask(r.Task)), c.Language, c.Candidates)))
	}
	if failed := where(r.Runs, func(run RunResult) bool { return run.Error != "" }); len(failed) > 0 {
		notes = append(notes, fmt.Sprintf("Failed: %d of %s, counting any tuning. The errors are in results.json.", len(failed), english.Plural(len(r.Runs), "run", "")))
	}
	return notes
}

func describeSettings(named map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(named)) {
		parts = append(parts, name+" "+named[name])
	}
	return strings.Join(parts, ", ")
}
