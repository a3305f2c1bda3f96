package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// separatorLine is how a file tells Excel its delimiter.
var separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;\t|:])"?[,;\s]*$`)

// grid is the start of a file, cut at one delimiter.
type grid struct {
	delimiter string
	rows      []row // neither empty nor comments
	header    int   // its index in rows, or -1
	sign      sign
}

// sign is the best reason to think that a delimiter is a spreadsheet's.
type sign int

const (
	noSign sign = iota
	regularRows
	numberedRows
	taggedRows
	headerRow
	statedDelimiter
)

func recognize(source format.Source) (format.Evidence, error) {
	g, isNamed := bestGrid(source), source.File.HasExtension(".csv", ".tsv")
	switch {
	case g.sign >= headerRow || g.header >= 0:
		return format.Marked, nil
	case len(g.rows) == 0:
		return format.None, nil
	case source.File.HasExtension(".csv") && g.isDelimited():
		return format.Marked, nil
	case g.sign == noSign:
		return format.Marked.If(g.hasLoneHeader() && isNamed || g.hasEscapedWord(isNamed) && table.IsWordList(source.Head)), nil
	case g.delimiter == "\t":
		return format.Marked.If(g.hasSheetHabits(source)), nil
	case g.sign > regularRows || g.quotesAll() || len(g.rows) > 2 && tagging.Share(g.rows, isWordAndTag) > 0.8:
		return format.Marked, nil
	}
	// Prose has a space after each comma.
	isTight := func(r row) bool { return len(r.cells) > 1 && !strings.HasPrefix(r.cells[1].Text, " ") }
	return format.Possible.If(len(g.rows) > 2 && tagging.Share(g.rows, isTight) > 0.9), nil
}

// isDelimited is false for columns and text that were only saved under a spreadsheet's name.
func (g grid) isDelimited() bool {
	hasCells := func(r row) bool { return len(r.cells) > 1 || isQuoted(r.cells[0]) }
	return g.delimiter != "\t" && tagging.Share(g.rows, hasCells) > 0.5
}

// bestGrid chooses the delimiter.
func bestGrid(source format.Source) (best grid) {
	head := source.Head
	if len(head) > 0 && separatorLine.MatchString(head[0].Text) {
		best = newGrid(source.File, separatorLine.FindStringSubmatch(head[0].Text)[1], head[1:])
		best.sign = statedDelimiter
		return best
	}
	cutsWord := func(line input.Line) bool {
		return strings.Contains(line.Text, best.delimiter) && !strings.HasPrefix(line.Text, quote)
	}
	for _, delimiter := range []string{",", ";", "\t"} {
		g := newGrid(source.File, delimiter, head)
		// With one column, the delimiter must be one that cuts no word.
		if best.delimiter == "" || g.sign > best.sign || best.sign == noSign && slices.ContainsFunc(head, cutsWord) {
			best = g
		}
	}
	return best
}

func newGrid(file input.File, delimiter string, head []input.Line) grid {
	g := grid{delimiter: delimiter, rows: sampleRows(file, delimiter, head)}
	g.header = namedHeader(file, g.rows)
	width := commonWidth(g.rows)
	switch {
	case g.header >= 0 && len(g.rows[g.header].cells) > 1:
		g.sign = headerRow
	case tagging.Share(g.rows, row.hasTag) > 0.5 || width > 1 && 2*len(filledValues(g.rows, width-1)) > len(g.rows) && holdsKnownTags(g.rows, width-1):
		g.sign = taggedRows
	case len(g.rows) > 2 && tagging.Share(g.rows[1:], isNumbered) > 0.8:
		g.sign = numberedRows
	case width > 1 && tagging.Share(g.rows, func(r row) bool { return len(r.cells) == width }) > 0.8:
		g.sign = regularRows
	}
	return g
}

// sampleRows goes on past a stray quote, which is reported if this is a spreadsheet.
func sampleRows(file input.File, delimiter string, head []input.Line) (rows []row) {
	lines := func(yield func(input.Line, error) bool) {
		for _, line := range head {
			if !yield(line, nil) {
				return
			}
		}
	}
	for next, err := range rowsOf(file, delimiter, lines) {
		if err == nil {
			rows = append(rows, next)
			continue
		}
		for _, line := range head[slices.IndexFunc(head, func(line input.Line) bool { return line.Number == next.Number }):] {
			cells, _ := cutAt(line.Text, delimiter, false)
			rows = append(rows, row{line, cells})
		}
	}
	return slices.DeleteFunc(rows, func(r row) bool { return r.filled() == 0 || r.isComment() || r.value(0) == input.DocumentStart })
}

func commonWidth(rows []row) int {
	return table.CommonWidth(rows, func(r row) []input.Cell { return r.cells })
}

func isNumbered(r row) bool {
	return len(r.cells) > 1 && tagging.IsNumber(r.value(0)) && !strings.HasPrefix(r.cells[1].Text, " ")
}

// isWordAndTag allows for tags of any set, and for none yet.
func isWordAndTag(r row) bool {
	last := r.value(len(r.cells) - 1)
	return len(r.cells) > 1 && !strings.ContainsAny(r.Text, input.Blanks) && (tagging.OtherPOS.MatchString(last) || strings.Trim(last, ".,:") == "")
}

// hasLoneHeader reports whether a file of one column starts with its name.
func (g grid) hasLoneHeader() bool {
	return len(g.rows) > 0 && commonWidth(g.rows) == 1 && mayHoldWords(format.RoleOf(g.rows[0].value(0)))
}

// hasSheetHabits tells a spreadsheet's export from a column file, which has tabs too.
func (g grid) hasSheetHabits(source format.Source) bool {
	head := source.Head
	hasTitle := g.sign == taggedRows && !strings.HasPrefix(g.rows[0].Text, "#") && isTitle(g.rows[0], g.rows[1:])
	if hasTitle || g.quotesAll() || g.hasEscapedWord(slices.ContainsFunc(head, input.Line.IsBlank)) {
		return true
	}
	// Columns that the user has named, in sentences between blank lines, need no ids.
	if source.File.Columns != "" && source.HasBreaks() {
		return false
	}
	s, err := newSheet(source.Document, g)
	return err == nil && len(s.idColumns) > 0
}

func (g grid) quotesAll() bool {
	return tagging.Share(g.rows, func(r row) bool { return slices.ContainsFunc(r.cells, isQuoted) }) > 0.8
}

// hasEscapedWord looks for the words " and , as Excel writes them, in a file that never has
// a bare quote. Published column files have the word """", so that needs another sign too.
func (g grid) hasEscapedWord(hasOtherSign bool) (escaped bool) {
	for _, row := range g.rows {
		for _, cell := range row.cells {
			if !isQuoted(cell) && strings.Contains(cell.Text, quote) {
				return false
			}
			escaped = escaped || isQuoted(cell) && (cell.Text == quote && hasOtherSign || cell.Text == "," || cell.Text == ";")
		}
	}
	return escaped
}
