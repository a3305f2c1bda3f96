package experiment

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/polyview/polyview/graphs/checkpoint"
)

var (
	terminal = style{
		escape: func(text string) string { return text }, plusMinus: "±", oracle: " †", single: " ‡",
		marks: map[Mark]string{Significant: "%s*", Highest: "%s+", Beaten: "%s↓"},
	}
	markdown = style{
		escape: strings.NewReplacer(
			"<", "&lt;", ">", "&gt;", "&", "&amp;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`,
			"[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`,
		).Replace,
		plusMinus: "±", oracle: " †", single: " ‡",
		marks: map[Mark]string{Significant: "**%s**", Highest: "*%s*", Beaten: "%s↓"},
	}
	latex = style{
		escape: strings.NewReplacer(
			`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
			"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
			"--", "-{}-{}", "`", "{`}", // which would be ligatures
		).Replace,
		plusMinus: `$\pm$`, oracle: `$^\dagger$`, single: `$^\ddagger$`,
		marks: map[Mark]string{Significant: `\textbf{%s}`, Highest: `\underline{%s}`, Beaten: `%s$^\downarrow$`},
	}
)

// Text returns the tables for a terminal.
func (r *Results) Text() string {
	text := r.Title + "\n\n"
	for _, t := range r.tables() {
		text += t.Title + "\n" + align(terminal.lines(t)) + "\n"
	}
	return text + strings.Join(r.notes(terminal), "\n") + "\n"
}

func align(lines [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, line := range lines {
		_, _ = fmt.Fprintln(columns, strings.Join(line, "\t")) // a Builder takes every write
	}
	_ = columns.Flush()
	return text.String()
}

// Markdown returns the tables in GitHub's dialect.
func (r *Results) Markdown() string {
	text := "# " + markdown.escape(r.Title) + "\n\n"
	for _, t := range r.tables() {
		text += "## " + markdown.escape(t.Title) + "\n\n"
		for i, line := range markdown.lines(t) {
			text += "| " + strings.Join(line, " | ") + " |\n"
			if i == 0 {
				text += "|" + strings.Repeat("---|", len(t.Names)) + strings.Repeat("--:|", len(t.Columns)) + "\n"
			}
		}
		text += "\n"
	}
	return text + strings.Join(r.notes(markdown), "\n\n") + "\n"
}

// LaTeX returns the tables as floats for \input. They need no package.
func (r *Results) LaTeX() string {
	var text strings.Builder
	for i, t := range r.tables() {
		fmt.Fprintf(&text, "\\begin{table}\n\\centering\n\\begin{tabular}{%s%s}\n\\hline\n", strings.Repeat("l", len(t.Names)), strings.Repeat("r", len(t.Columns)))
		for j, line := range latex.lines(t) {
			text.WriteString(strings.Join(line, " & ") + " \\\\\n")
			if j == 0 {
				text.WriteString("\\hline\n")
			}
		}
		caption := latex.escape(r.Title + ". " + t.Title + ".")
		if i == 0 {
			caption += "\n" + strings.Join(r.notes(latex), "\n")
		}
		fmt.Fprintf(&text, "\\hline\n\\end{tabular}\n\\caption{%s}\n\\end{table}\n", caption)
	}
	return text.String()
}

// CSV returns a line for each cell, with unrounded figures.
func (r *Results) CSV() string {
	lines := [][]string{strings.Fields("method variant labeled unlabeled source target measure view mean deviation runs failed oracle mark epsilon_min")}
	figure := func(value *float64) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(*value, 'f', -1, 64)
	}
	for _, c := range r.Cells {
		var bound *float64
		if c.Against != nil {
			bound = &c.Against.EpsilonMin
		}
		lines = append(lines, []string{
			string(c.Method), notFormula(c.Variant), c.Labeled, c.Unlabeled, notFormula(c.Source), notFormula(c.Target), c.Measure, c.View,
			figure(c.Mean), figure(c.Deviation), strconv.Itoa(len(c.Scores)), strconv.Itoa(c.Failed), strconv.FormatBool(c.Oracle), string(c.Mark), figure(bound),
		})
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(lines) // a Builder takes every write
	return text.String()
}

// notFormula puts an apostrophe before a name that a spreadsheet would compute.
func notFormula(name string) string {
	if strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}

// save replaces each file atomically.
func (r *Results) save(out folder) error {
	var page strings.Builder
	err := r.Report().Write(&page)
	if err != nil {
		return err
	}
	for name, content := range map[string]string{
		"results.txt": r.Text(), "results.md": r.Markdown(), "results.tex": r.LaTeX(), "results.csv": r.CSV(), reportFile: page.String(),
	} {
		err = errors.Join(err, checkpoint.WriteFile(out.path(name), []byte(content)))
	}
	return errors.Join(err, checkpoint.WriteJSON(out.path("results.json"), r))
}
