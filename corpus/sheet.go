package corpus

import (
	"slices"
	"strings"
)

// sheet is the layout of a spreadsheet's export.
type sheet struct {
	delimiter string
	width     int
	quotesAll bool
	firstLine int      // of the rows, after any title and header
	header    []string // nil if there is none
	roles     []role

	wordColumn   int
	namedColumns []int
	isMarker     []bool // by column: it numbers rows, words or sentences

	idColumns []int // a new value in any of them starts a sentence
	idsGovern bool  // so an empty row doesn't end one

	counterColumn int    // numbers the words of each sentence, or is noColumn
	counterStart  string // the number of a first word
}

// newSheetLayout returns a table if the rows are words, or else a sheet of raw text.
func newSheetLayout(file File, head []line, needsTags bool) (*table, *sheet, error) {
	g := bestGrid(file, head)
	s, err := g.sheet(file)
	if err != nil {
		return nil, nil, err
	}
	rows := slices.DeleteFunc(slices.Clone(g.rows), func(l line) bool { return l.number < s.firstLine })
	isList := func(value string) bool {
		return strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") && strings.Contains(value, ",")
	}
	values := filledValues(rows, s.wordColumn)
	holdsLists := share(values, isList) > 0.5
	isNamedText := s.role(s.wordColumn) == textRole || s.role(s.wordColumn) == sentenceRole
	holdsText := holdsPhrases(rows, s.wordColumn) || isNamedText && share(values, func(value string) bool { return strings.Contains(value, " ") }) > 0.5
	switch {
	case !holdsLists && !holdsText:
		return &table{file: file, sheet: s, width: s.width, wordColumn: s.wordColumn, namedColumns: s.namedColumns}, nil, nil
	case needsTags || holdsLists:
		return nil, nil, file.errorAt(s.firstLine, "%s holds whole sentences, not words; give a word and its tag in each row, or JSON Lines with tokens and tags", s.place(s.wordColumn))
	case !isNamedText && file.Columns == "" && s.width > 1:
		return nil, nil, file.errorAt(s.firstLine, "%s holds whole sentences, not words; read it as raw text with --columns %d, or all of the file with --format text", s.place(s.wordColumn), s.wordColumn+1)
	}
	return nil, s, nil
}

func (g grid) sheet(file File) (*sheet, error) {
	s := &sheet{delimiter: g.delimiter, quotesAll: g.quotesAll(), counterColumn: noColumn}
	rows := s.takeHeading(g)
	if len(rows) == 0 {
		return nil, emptyError(file)
	}
	named, err := file.namedColumns(s.width, s.header)
	if err != nil {
		return nil, err
	}
	if len(named) > 0 {
		s.wordColumn, s.namedColumns = named[0], named[1:]
	} else if s.wordColumn = s.findWords(rows); s.wordColumn == noColumn {
		return nil, file.errorAt(s.firstLine-1, `no column holds words; head theirs "word", or name it with --columns WORD,TAG`)
	}
	s.findMarkers(rows)
	return s, nil
}

// takeHeading settles the header and the width, and returns the rows of words.
func (s *sheet) takeHeading(g grid) []line {
	rows, hasHeader := g.rows[max(0, g.header):], g.header >= 0 || g.hasLoneHeader()
	for titles := 0; !hasHeader && titles < maxTitleRows && len(rows) > 0 && isTitle(rows[0], rows[1:]); titles++ {
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return nil
	}
	s.width, s.firstLine = commonWidth(rows), rows[0].number
	if hasHeader || isUnknownHeader(rows[0], rows[1:]) {
		s.header = rows[0].values()
		s.width, s.roles, s.firstLine, rows = len(s.header), rolesOf(s.header), rows[0].number+1, rows[1:]
	}
	return rows
}

// role is safe on a nil sheet, which names no columns.
func (s *sheet) role(column int) role {
	if s == nil || s.header == nil {
		return noRole
	}
	return s.roles[column]
}

func (s *sheet) place(column int) Column {
	if s.header == nil {
		return Column{Number: column + 1}
	}
	return Column{Number: column + 1, Name: s.header[column]}
}

func (s *sheet) findWords(rows []line) int {
	for _, wanted := range []role{wordRole, textRole} {
		if column := slices.Index(s.roles, wanted); column >= 0 {
			return column
		}
	}
	if column := slices.Index(s.roles, sentenceRole); column >= 0 && holdsPhrases(rows, column) && !runsOf(rows, column).prevail() {
		return column
	}
	fallback := 0 // without a header, the words may all be numbers
	for column := range s.width {
		if len(filledValues(rows, column)) == 0 || holdsKnownTags(rows, column) || s.role(column) >= documentRole {
			continue
		}
		if !holdsNumbers(rows, column) && !holdsIDs(rows, column) && (s.role(column) == noRole || s.width == 1) {
			return column
		}
		fallback = column
	}
	if s.header != nil {
		return noColumn
	}
	return fallback
}

// findMarkers finds the columns that say where sentences start.
func (s *sheet) findMarkers(rows []line) {
	s.isMarker = make([]bool, s.width)
	isNamed := slices.Contains(s.roles, sentenceRole) && s.role(s.wordColumn) != sentenceRole
	for column := range s.width {
		r := s.role(column)
		// Unless a header says otherwise, numbers after the words are tags or scores.
		mayMark := r == numberRole || r == noRole && column < s.wordColumn
		switch {
		case column == s.wordColumn || slices.Contains(s.namedColumns, column):
		case r == sentenceRole || r == documentRole || mayMark && !isNamed && (holdsIDs(rows, column) || r == numberRole && runsOf(rows, column).prevail()):
			s.isMarker[column], s.idColumns = true, append(s.idColumns, column)
			s.idsGovern = s.idsGovern || r == sentenceRole && len(slices.Compact(filledValues(rows, column))) > 1
		case mayMark && holdsNumbers(rows, column):
			s.isMarker[column] = true
			if numbers := filledValues(rows, column); !isNamed && slices.Contains(numbers[1:], numbers[0]) {
				s.counterColumn, s.counterStart = column, numbers[0]
			}
		}
	}
}

// runs compares each cell of a column with the one above it. A blank one repeats it.
type runs struct{ repeats, changes int }

func runsOf(rows []line, column int) (r runs) {
	latest := ""
	for i, row := range rows {
		value := row.field(column)
		switch {
		case latest == "" || row.number > rows[i-1].number+1:
		case value == "" || value == latest:
			r.repeats++
		default:
			r.changes++
		}
		if value != "" {
			latest = value
		}
	}
	return r
}

func (r runs) prevail() bool { return r.repeats > 0 && r.repeats >= r.changes }

// holdsIDs reports whether a column has runs of values such as 1, s1 or "Sentence: 1", or long runs of any others.
func holdsIDs(rows []line, column int) bool {
	r := runsOf(rows, column)
	if !r.prevail() || rows[0].field(column) == "" || holdsKnownTags(rows, column) {
		return false
	}
	endsInDigit := func(value string) bool { return isNumber(value[len(value)-1:]) }
	return share(filledValues(rows, column), endsInDigit) > 0.9 || r.changes > 0 && r.repeats >= max(enoughLines, 3*r.changes)
}
