package corpus

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// separatorLine is how a file tells Excel its delimiter.
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;\t|:])"?[,;\s]*$`)
	sheetName     = regexp.MustCompile(`(?i)\.[ct]sv(\.gz)?$`)
)

// grid is the start of a file, cut at one delimiter.
type grid struct {
	delimiter string
	rows      []line // neither empty nor comments
	header    int    // its index in rows, or -1
	evidence  evidence
}

// evidence is the best reason to think that a delimiter is a spreadsheet's.
type evidence int

const (
	noEvidence evidence = iota
	regularRows
	numberedRows
	taggedRows
	headerRow
	statedDelimiter
)

// bestGrid chooses the delimiter.
func bestGrid(file File, head []line) grid {
	if len(head) > 0 {
		if stated := separatorLine.FindStringSubmatch(head[0].text); stated != nil {
			g := newGrid(file, stated[1], head[1:])
			g.evidence = statedDelimiter
			return g
		}
	}
	var best grid
	for _, delimiter := range []string{",", ";", "\t"} {
		g := newGrid(file, delimiter, head)
		// With one column, the delimiter must be one that cuts no word.
		if best.delimiter == "" || g.evidence > best.evidence || best.evidence == noEvidence && best.cutsAnyRow(head) {
			best = g
		}
	}
	return best
}

func (g grid) cutsAnyRow(head []line) bool {
	return slices.ContainsFunc(head, func(l line) bool { return strings.Contains(l.text, g.delimiter) && !strings.HasPrefix(l.text, quote) })
}

func newGrid(file File, delimiter string, head []line) grid {
	g := grid{delimiter: delimiter, rows: sampleRecords(file, delimiter, head)}
	g.header = namedHeader(file, g.rows)
	width := commonWidth(g.rows)
	switch {
	case g.header >= 0 && len(g.rows[g.header].fields) > 1:
		g.evidence = headerRow
	case share(g.rows, line.hasTagField) > 0.5:
		g.evidence = taggedRows
	case len(g.rows) > 2 && share(g.rows, isNumberedRow) > 0.8:
		g.evidence = numberedRows
	case width > 1 && share(g.rows, func(l line) bool { return len(l.fields) == width }) > 0.8:
		g.evidence = regularRows
	}
	return g
}

// sampleRecords goes on past a stray quote, which the parser reports if this is a spreadsheet.
func sampleRecords(file File, delimiter string, head []line) (rows []line) {
	given, used := 0, 0
	lines := func(yield func(line, error) bool) {
		for given < len(head) {
			if given++; !yield(head[given-1], nil) {
				return
			}
		}
	}
	for row, err := range sheetRecords(file, delimiter, lines) {
		if err == nil {
			rows, used = append(rows, row), given
		}
	}
	for _, row := range head[used:] {
		row.fields = splitFields(row.text, delimiter)
		rows = append(rows, row)
	}
	return slices.DeleteFunc(rows, func(l line) bool {
		return l.filledFields() == 0 || l.isSheetComment() || l.field(0) == documentStart
	})
}

func commonWidth(rows []line) int {
	common, counts := 1, map[int]int{}
	for _, row := range rows {
		if counts[len(row.fields)]++; counts[len(row.fields)] > counts[common] {
			common = len(row.fields)
		}
	}
	return common
}

func isNumberedRow(l line) bool {
	return len(l.fields) > 1 && isNumber(l.field(0)) && !strings.HasPrefix(l.fields[1].text, " ")
}

func isSpreadsheet(file File, head []line) bool {
	g := bestGrid(file, head)
	switch {
	case g.evidence >= headerRow || g.header >= 0:
		return true
	case len(g.rows) == 0:
		return false
	case g.evidence == noEvidence:
		return g.hasLoneHeader() && sheetName.MatchString(file.Path) || g.hasEscapedWord(sheetName.MatchString(file.Path)) && isWordList(head)
	case g.delimiter == "\t":
		return g.hasSheetHabits(file, head)
	}
	return g.evidence > regularRows || len(g.rows) > 2 && share(g.rows, isWordAndTagRow) > 0.8
}

// isWordAndTagRow allows for tags of any set, and for none yet.
func isWordAndTagRow(l line) bool {
	last := l.field(len(l.fields) - 1)
	return len(l.fields) > 1 && !strings.ContainsAny(l.text, blanks) && (last == "" || otherPOSTag.MatchString(last) || strings.Trim(last, ".,:") == "")
}

// hasLoneHeader reports whether a file of one column starts with its name.
func (g grid) hasLoneHeader() bool {
	if len(g.rows) == 0 || commonWidth(g.rows) > 1 {
		return false
	}
	r := roleOf(g.rows[0].field(0))
	return r == wordRole || r == textRole || r == sentenceRole
}

// hasSheetHabits tells a spreadsheet's export from a column file, which has tabs too.
func (g grid) hasSheetHabits(file File, head []line) bool {
	hasTitle := g.evidence == taggedRows && !strings.HasPrefix(g.rows[0].text, "#") && isTitle(g.rows[0], g.rows[1:])
	if hasTitle || g.quotesAll() || g.hasEscapedWord(slices.ContainsFunc(head, line.isBlank)) {
		return true
	}
	// Columns that the user has named, in sentences between blank lines, need no ids.
	if last := len(head) - 1; file.Columns != "" && head[last].number-head[0].number > last {
		return false
	}
	s, err := g.sheet(file)
	return err == nil && len(s.idColumns) > 0
}

func (g grid) quotesAll() bool {
	return share(g.rows, func(l line) bool {
		return slices.ContainsFunc(l.fields, func(c cell) bool { return c.quoting > 0 })
	}) > 0.8
}

// hasEscapedWord looks for the words " and , as Excel writes them, in a file that never has
// a bare quote. Published column files have the word """", so that needs another sign too.
func (g grid) hasEscapedWord(hasOtherSign bool) (escaped bool) {
	for _, row := range g.rows {
		for _, field := range row.fields {
			if field.quoting == 0 && strings.Contains(field.text, quote) {
				return false
			}
			escaped = escaped || field.quoting > 0 && (field.text == quote && hasOtherSign || field.text == "," || field.text == ";")
		}
	}
	return escaped
}
