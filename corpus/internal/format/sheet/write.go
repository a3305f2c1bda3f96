package sheet

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
	"github.com/polyview/polyview/corpus/internal/workbook"
)

// doubtfulBelow is the confidence under which a word is marked for a person to look at.
const doubtfulBelow = 0.8

// The names of a new sheet's columns, by which it is known again.
const (
	sentenceName   = "sentence_id"
	numberName     = "word_id"
	wordName       = "word"
	doubtfulName   = "doubtful"
	confidenceName = "confidence"
	contextName    = "context"
)

// wordSheet writes a row for each word.
type wordSheet struct {
	sink sink
	// isForPeople adds what lets the sheet be sorted and filtered, and then checked when it comes back.
	isForPeople bool
	hasGuesses  bool
	first       format.Record // decides the columns
}

func encodeCSV(out io.Writer, outlook format.Outlook) format.Encoder {
	return &wordSheet{sink: &csvSink{out: out}, hasGuesses: outlook.HasGuesses}
}

func encodeWorkbook(out io.Writer, outlook format.Outlook) format.Encoder {
	return &wordSheet{sink: newWorkbookSink(out, "words", outlook.Labels), hasGuesses: outlook.HasGuesses, isForPeople: true}
}

// newColumn is a column of a new sheet, with its cells for one sentence.
type newColumn struct {
	workbook.Column
	cells []string
}

func (w *wordSheet) Write(number int, record format.Record) error {
	if number == 1 {
		w.first, w.hasGuesses = record, w.hasGuesses || record.Guess != ""
		w.isForPeople = w.isForPeople || w.hasGuesses
	}
	_, labels := record.Only()
	if _, first := w.first.Only(); (len(first.Confidences) == 0) != (len(labels.Confidences) == 0) {
		return fmt.Errorf("only some sentences have confidences")
	}
	columns := w.columnsOf(number, record)
	rows := make([]workbook.Row, len(record.Words))
	for word := range rows {
		rows[word].Cells = each(columns, func(_ int, column newColumn) string { return column.cells[word] })
		rows[word].IsMarked = len(labels.Confidences) > 0 && labels.Confidences[word] < doubtfulBelow
	}
	return w.sink.add(headerOf(columns), rows)
}

func (w *wordSheet) Close() error { return w.sink.close(headerOf(w.columnsOf(1, w.first))) }

func headerOf(columns []newColumn) (header []workbook.Column) {
	for _, column := range columns {
		header = append(header, column.Column)
	}
	return header
}

func (w *wordSheet) columnsOf(number int, record format.Record) (columns []newColumn) {
	add := func(column workbook.Column, cells []string) { columns = append(columns, newColumn{column, cells}) }
	forEachWord := func(cell string) []string { return slices.Repeat([]string{cell}, len(record.Words)) }
	tree, hasTree := record.Labels[tagging.Dep]
	offersChoices := len(record.Labels) == 1

	add(workbook.Column{Name: sentenceName, IsNumber: true}, forEachWord(strconv.Itoa(number)))
	if hasTree || w.isForPeople {
		add(workbook.Column{Name: numberName, IsNumber: true}, each(record.Words, func(i int, _ string) string { return strconv.Itoa(i + 1) }))
	}
	add(workbook.Column{Name: wordName, ShowsMarks: true}, record.Words)
	for _, task := range []tagging.Task{tagging.POS, tagging.NER} {
		if labels, found := record.Labels[task]; found {
			add(workbook.Column{Name: string(task), ShowsMarks: true, OffersChoices: offersChoices}, labels.Tags)
		}
	}
	if hasTree {
		add(workbook.Column{Name: "head", IsNumber: true}, tree.WrittenHeads(tagging.Open))
		add(workbook.Column{Name: "deprel", ShowsMarks: true, OffersChoices: offersChoices}, tree.Tags)
	}
	if _, labels := record.Only(); len(labels.Confidences) > 0 {
		add(workbook.Column{Name: doubtfulName}, each(labels.Confidences, doubt))
		add(workbook.Column{Name: confidenceName, IsNumber: true}, each(labels.Confidences, spellConfidence))
	}
	if w.isForPeople {
		add(workbook.Column{Name: contextName}, each(record.Words, func(i int, _ string) string { return contextOf(record.Words, i) }))
	}
	if w.hasGuesses {
		add(workbook.Column{Name: format.GuessKey}, forEachWord(record.Guess))
	}
	return columns
}

func doubt(_ int, confidence float32) string {
	if confidence < doubtfulBelow {
		return "check"
	}
	return ""
}

func spellConfidence(_ int, confidence float32) string { return fmt.Sprintf("%.3f", confidence) }

// contextOf shows a word in brackets among its neighbours. No spreadsheet program takes that for a
// number or a date, so it also keeps the word's spelling.
func contextOf(words []string, at int) string {
	const charactersEachSide = 30
	start, end := widened(words, at, at+1, charactersEachSide)
	return strings.Join(slices.Concat(words[start:at], []string{bracketed(words[at])}, words[at+1:end]), " ")
}

func bracketed(word string) string { return "[" + word + "]" }

// widened adds as many words to each side of a span as fit into some characters.
func widened(words []string, start, end, characters int) (int, int) {
	width := func(word int) int { return utf8.RuneCountInString(words[word]) + len(" ") }
	for room := characters; start > 0 && width(start-1) <= room; start-- {
		room -= width(start - 1)
	}
	for room := characters; end < len(words) && width(end) <= room; end++ {
		room -= width(end)
	}
	return start, end
}

func each[T any](items []T, spell func(int, T) string) []string {
	cells := make([]string, len(items))
	for i, item := range items {
		cells[i] = spell(i, item)
	}
	return cells
}
