// Package sheet reads and writes a spreadsheet's export, with commas, semicolons or tabs, and workbooks.
package sheet

import (
	"iter"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/table"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

var Format = format.Format{Name: "csv", Recognize: recognize, Read: read, Encode: encodeCSV, Tasks: tagging.Tasks}

const noColumn = -1

// sheet is the layout of one export.
type sheet struct {
	*input.Document
	lines     iter.Seq2[input.Line, error] // in the order in which they are read
	delimiter string
	quotesAll bool
	firstLine int            // of the rows, after any title and header
	header    []string       // nil if there is none
	columns   []format.Field // with what the header and the user say of each
	sample    []row

	words    int
	named    []format.Field
	isMarker []bool // by column: it numbers rows, words or sentences

	idColumns []int // a new value in any of them starts a sentence
	idsGovern bool  // so an empty row doesn't end one

	counterColumn int    // numbers the words of each sentence, or is noColumn
	counterStart  string // the number of a first word

	// Each of these may be noColumn.
	numberColumn   int // orders the words of a sentence
	positionColumn int // must number them from 1, since heads refer to them or a new sheet did so
	contextColumn  int // has the word in brackets
	guessColumn    int

	corrections []correction
}

func read(source format.Source) (format.Layout, error) {
	return layoutOf(source, bestGrid(source), source.Lines(input.MaxRowBytes))
}

func layoutOf(source format.Source, g grid, lines iter.Seq2[input.Line, error]) (format.Layout, error) {
	s, err := newSheet(source.Document, g)
	if err != nil {
		return format.Layout{}, err
	}
	s.lines = lines
	words, values := s.columns[s.words], filledValues(s.sample, s.words)
	isNamedText := words.Role == format.Text || words.Role == format.Sentence
	holdsText := holdsPhrases(s.sample, s.words) || isNamedText && tagging.Share(values, func(value string) bool { return strings.Contains(value, " ") }) > 0.5
	switch {
	case tagging.Share(values, isList) > 0.5:
		return s.listLayout(), nil
	case !holdsText && s.File.Columns == "" && s.rival() != noColumn:
		rival := s.columns[s.rival()]
		return format.Layout{}, s.File.ErrorAt(s.firstLine, "the words may be in %s or in %s; choose with --columns %d or --columns %d", words.Column, rival.Column, words.Number, rival.Number)
	case !holdsText:
		err := s.undoHandling()
		return s.wordLayout(), err
	case !isNamedText && s.File.Columns == "" && len(s.columns) > 1 && !source.NeedsTags:
		return format.Layout{}, s.File.ErrorAt(s.firstLine, "%s holds whole sentences, not words; read it as raw text with --columns %d, or all of the file with --format text", words.Column, words.Number)
	}
	return s.textLayout(), nil
}

func newSheet(doc *input.Document, g grid) (*sheet, error) {
	s := &sheet{
		Document: doc, delimiter: g.delimiter, quotesAll: g.quotesAll(),
		counterColumn: noColumn, numberColumn: noColumn, positionColumn: noColumn, contextColumn: noColumn, guessColumn: noColumn,
	}
	s.takeHeading(g)
	if len(s.sample) == 0 {
		return nil, input.EmptyError(s.File)
	}
	named, err := table.Named(s.File, len(s.columns), s.header)
	if err != nil {
		return nil, err
	}
	s.words = s.findWords()
	for i, field := range named {
		if i == 0 {
			s.words = field.Number - 1
			continue
		}
		s.columns[field.Number-1].Role = format.Named
		s.named = append(s.named, s.columns[field.Number-1])
	}
	if s.words == noColumn {
		return nil, s.File.ErrorAt(s.firstLine-1, `no column holds words; head theirs "word", or name it with --columns WORD,TAG`)
	}
	s.findMarkers()
	return s, nil
}

// takeHeading settles the header and the columns, and keeps the rows below as the sample.
func (s *sheet) takeHeading(g grid) {
	rows, hasHeader := g.rows[max(0, g.header):], g.header >= 0 || g.hasLoneHeader()
	for titles := 0; !hasHeader && titles < maxTitleRows && len(rows) > 0 && isTitle(rows[0], rows[1:]); titles++ {
		rows = rows[1:]
	}
	if len(rows) == 0 {
		return
	}
	names := make([]string, commonWidth(rows))
	s.sample, s.firstLine = rows, rows[0].Number
	if hasHeader || isUnknownHeader(rows[0], rows[1:]) {
		names = rows[0].values()
		s.header, s.sample, s.firstLine = names, rows[1:], rows[0].Number+1
	}
	for i, name := range names {
		s.columns = append(s.columns, format.Field{Column: format.Column{Number: i + 1, Name: name}, Role: format.RoleOf(name)})
	}
}

func (s *sheet) columnFor(role format.Role) int {
	return slices.IndexFunc(s.columns, func(column format.Field) bool { return column.Role == role })
}

func (s *sheet) findWords() int {
	rows := s.sample
	for _, wanted := range []format.Role{format.Word, format.Text} {
		if column := s.columnFor(wanted); column >= 0 {
			return column
		}
	}
	if column := s.columnFor(format.Sentence); column >= 0 && holdsPhrases(rows, column) && !runsOf(rows, column).prevail() {
		return column
	}
	for column := range s.columns {
		if holdsPhrases(rows, column) && !s.hasTags() {
			return column
		}
	}
	fallback := 0 // without a header, the words may all be numbers
	for column, field := range s.columns {
		if len(filledValues(rows, column)) == 0 || holdsKnownTags(rows, column) || field.Role >= format.Document {
			continue
		}
		if s.mayHoldWords(column) {
			return column
		}
		fallback = column
	}
	if s.header != nil {
		return noColumn
	}
	return fallback
}

func (s *sheet) mayHoldWords(column int) bool {
	isFree := s.columns[column].Role == format.NoRole || len(s.columns) == 1
	return isFree && len(filledValues(s.sample, column)) > 0 && !holdsNumbers(s.sample, column) && !holdsIDs(s.sample, column)
}

func (s *sheet) hasTags() bool {
	return slices.ContainsFunc(s.columns, func(field format.Field) bool { return holdsTags(s.sample, field.Number-1) })
}

// rival returns another column that could hold the words, where neither a header nor tags show which does.
func (s *sheet) rival() int {
	if s.columns[s.words].Role != format.NoRole || s.hasTags() {
		return noColumn
	}
	return slices.IndexFunc(s.columns, func(field format.Field) bool { return field.Number-1 != s.words && s.mayHoldWords(field.Number-1) })
}

// findMarkers finds the columns that say where sentences start.
func (s *sheet) findMarkers() {
	rows := s.sample
	s.isMarker = make([]bool, len(s.columns))
	isNamed := s.columnFor(format.Sentence) >= 0 && s.columns[s.words].Role != format.Sentence
	for column, field := range s.columns {
		role := field.Role
		// Unless a header says otherwise, numbers after the words are tags or scores.
		mayMark := role == format.Number || role == format.NoRole && column < s.words
		looksLikeIDs := mayMark && !isNamed && (holdsIDs(rows, column) || role == format.Number && runsOf(rows, column).prevail())
		switch values := filledValues(rows, column); {
		case column == s.words:
		case role == format.Sentence || role == format.Document || looksLikeIDs:
			s.isMarker[column], s.idColumns = true, append(s.idColumns, column)
			s.idsGovern = s.idsGovern || role == format.Sentence && len(slices.Compact(values)) > 1
		case mayMark && holdsNumbers(rows, column):
			s.isMarker[column] = true
			if s.columnFor(format.Head) >= 0 && role == format.Number && values[0] == "1" && slices.Contains(values[1:], "1") {
				s.positionColumn = column
			}
			if !isNamed && slices.Contains(values[1:], values[0]) {
				s.counterColumn, s.counterStart = column, values[0]
			}
		}
	}
}
