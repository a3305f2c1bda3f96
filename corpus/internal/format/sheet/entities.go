package sheet

import (
	"io"
	"slices"
	"strconv"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
	"github.com/polyview/polyview/corpus/internal/workbook"
)

// Entities and EntitiesWorkbook have a row for each entity. They are results for people, and are not read back.
var (
	Entities = format.Format{Name: "entities", Tasks: []tagging.Task{tagging.NER}, Encode: func(out io.Writer, _ format.Outlook) format.Encoder {
		return &entitySheet{sink: &csvSink{out: out}}
	}}
	EntitiesWorkbook = format.Format{Name: "entities-xlsx", Tasks: Entities.Tasks, Encode: func(out io.Writer, _ format.Outlook) format.Encoder {
		return &entitySheet{sink: newWorkbookSink(out, "entities", nil)}
	}}
)

var entityHeader = []workbook.Column{
	{Name: "file"}, {Name: "sentence", IsNumber: true}, {Name: "line", IsNumber: true}, {Name: "start", IsNumber: true}, {Name: "end", IsNumber: true},
	{Name: "type", ShowsMarks: true}, {Name: "text", ShowsMarks: true}, {Name: confidenceName, IsNumber: true}, {Name: contextName},
}

type entitySheet struct {
	sink     sink
	file     string
	sentence int // in that file
}

func (e *entitySheet) Write(_ int, record format.Record) error {
	if record.File != e.file {
		e.file, e.sentence = record.File, 0
	}
	e.sentence++
	const contextEachSide = 150 // characters, which take in most sentences whole
	labels, sentence := record.Labels[tagging.NER], quoterOf(record)
	var rows []workbook.Row
	for _, entity := range tagging.Spans(labels.Tags) {
		var row workbook.Row
		line, confidence := record.Line, ""
		if entity.Start < len(record.Lines) {
			line = record.Lines[entity.Start]
		}
		if len(labels.Confidences) > 0 {
			least := slices.Min(labels.Confidences[entity.Start:entity.End])
			confidence, row.IsMarked = spellConfidence(0, least), least < doubtfulBelow
		}
		start, end := sentence.place(entity)
		row.Cells = []string{
			record.File, strconv.Itoa(e.sentence), strconv.Itoa(line), start, end, entity.Type,
			sentence.quote(entity.Start, entity.End), confidence, sentence.quote(widened(record.Words, entity.Start, entity.End, contextEachSide)),
		}
		rows = append(rows, row)
	}
	return e.sink.add(entityHeader, rows)
}

func (e *entitySheet) Close() error { return e.sink.close(entityHeader) }

// quoter gives a sentence's words as its text has them or, if it came as words, with spaces between.
type quoter struct {
	text           []rune
	inText, inFile [][2]int // of each word; inFile is nil without a text
}

func quoterOf(record format.Record) quoter {
	alone := record.Alone()
	return quoter{text: []rune(alone.Text), inText: alone.Offsets(), inFile: record.Offsets()}
}

func (q quoter) quote(start, end int) string {
	return string(q.text[q.inText[start][0]:q.inText[end-1][1]])
}

func (q quoter) place(entity tagging.Span) (start, end string) {
	if q.inFile == nil {
		return "", ""
	}
	return strconv.Itoa(q.inFile[entity.Start][0]), strconv.Itoa(q.inFile[entity.End-1][1])
}
