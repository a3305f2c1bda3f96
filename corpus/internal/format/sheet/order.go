package sheet

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/workbook"
)

// maxSortedBytes bounds a sheet that must be held in memory to be put back in order.
const maxSortedBytes = 256 << 20

// order is what a pass over the rows shows of whether a person has sorted them.
type order struct {
	*sheet
	sentenceColumn int
	seed           maphash.Seed

	previous    place
	firstID     uint64
	firstNumber int
	follower    map[uint64]uint64 // of each sentence that has been seen, the one that first came after it

	isUnnumbered bool // some word lacks its sentence's id, or its own number
	descends     bool // a sentence comes before one with a lower id
	startsDiffer bool // the runs of a sentence's rows don't all start at one number
	returnsAt    int  // the first row of a sentence that has been seen before
	strays       bool // they come again in another order than in files that were joined

	confidence     float64
	rises, falls   int // from word to word of a sentence
	doubt          string
	changesOfDoubt int
}

// place is where a row belongs.
type place struct {
	sentence string // its ids
	number   int    // of the word
}

func (p place) compare(other place) int {
	// Of two numbers, the shorter is the lower.
	return cmp.Or(len(p.sentence)-len(other.sentence), strings.Compare(p.sentence, other.sentence), p.number-other.number)
}

// newOrder returns nil for a sheet whose rows don't say which sentence they are of.
func (s *sheet) newOrder() *order {
	column := s.columnFor(format.Sentence)
	if column < 0 || column == s.words {
		return nil
	}
	return &order{sheet: s, sentenceColumn: column, seed: maphash.MakeSeed(), follower: map[uint64]uint64{}}
}

func (o *order) placeOf(r row) (p place, isNumbered bool) {
	for _, column := range o.idColumns {
		p.sentence += r.value(column) + "\n"
	}
	if o.numberColumn == noColumn || r.value(o.sentenceColumn) == "" {
		return p, false
	}
	var err error
	p.number, err = strconv.Atoi(strings.TrimSuffix(r.value(o.numberColumn), ".0"))
	return p, err == nil
}

// add takes in the next word.
func (o *order) add(r row) {
	at, isNumbered := o.placeOf(r)
	if r.value(o.sentenceColumn) == "" { // only a sentence's first row has its id
		at.sentence = o.previous.sentence
	}
	o.isUnnumbered = o.isUnnumbered || !isNumbered
	startsRun := len(o.follower) == 0 || at.sentence != o.previous.sentence || !o.isUnnumbered && at.number <= o.previous.number
	if startsRun {
		o.startRun(at, r.Number)
	}
	o.followConfidence(r, startsRun)
	o.previous = at
}

func (o *order) startRun(at place, line int) {
	id, previous := maphash.String(o.seed, at.sentence), maphash.String(o.seed, o.previous.sentence)
	if len(o.follower) == 0 {
		o.firstID, o.firstNumber, o.follower[id] = id, at.number, 0
		return
	}
	o.descends = o.descends || at.compare(o.previous) < 0
	o.startsDiffer = o.startsDiffer || at.number != o.firstNumber
	if _, isSeen := o.follower[id]; isSeen {
		o.returnsAt = cmp.Or(o.returnsAt, line)
		o.strays = o.strays || id != o.firstID && id != o.follower[previous]
		return
	}
	o.follower[id], o.follower[previous] = 0, id
}

func (o *order) followConfidence(r row, startsRun bool) {
	if column := o.columnFor(format.Confidence); column >= 0 {
		confidence, err := strconv.ParseFloat(strings.Replace(r.value(column), ",", ".", 1), 64)
		switch {
		case err != nil || startsRun:
		case confidence > o.confidence:
			o.rises++
		case confidence < o.confidence:
			o.falls++
		}
		o.confidence = confidence
	}
	if column := o.columnNamed(doubtfulName); column >= 0 {
		if doubt := r.value(column); doubt != o.doubt && r.Number > o.sample[0].Number {
			o.changesOfDoubt++
		}
		o.doubt = r.value(column)
	}
}

// restore puts sorted rows back in order if their words are numbered, and otherwise refuses them.
func (o *order) restore() error {
	isScattered := o.returnsAt > 0 && o.startsDiffer
	switch {
	case o.isUnnumbered && o.positionColumn != noColumn:
		return o.checkNumbered()
	case o.isUnnumbered:
		return o.checkUnsorted()
	case !isScattered && (!o.hasOurNumbers() || !o.descends || o.returnsAt > 0):
		return nil
	}
	rows, isWhole, err := o.sorted()
	if err != nil {
		return err
	}
	if !isWhole && o.positionColumn == noColumn { // the numbers count something else
		return o.checkUnsorted()
	}
	o.lines = func(yield func(input.Line, error) bool) {
		for _, line := range rows {
			if !yield(line, nil) {
				return
			}
		}
	}
	return nil
}

// checkNumbered names the rows that can't be put in their place, such as one that a person has added to a sorted sheet.
func (o *order) checkNumbered() error {
	if o.returnsAt == 0 {
		return nil
	}
	var problems input.Problems
	for r := range o.wordsAsSaved() {
		if _, isNumbered := o.placeOf(r); !isNumbered && !problems.Add(o.File.BadRow(r.Number, "%.40q lacks the number of its sentence or its own, so it has no place among the sorted rows; fill in %s and %s",
			r.value(o.words), o.columns[o.sentenceColumn].Column, o.columns[o.numberColumn].Column)) {
			break
		}
	}
	return problems.Err()
}

// checkUnsorted allows for files that were joined, in which the ids start again.
func (o *order) checkUnsorted() error {
	const remedy = "and no column numbers the words, so their order is lost; undo the sorting, or go back to a copy from before it"
	isMonotone := o.rises == 0 || o.falls == 0
	switch steps := o.rises + o.falls; {
	case o.returnsAt > 0 && (o.strays || isMonotone && steps > 0 || o.changesOfDoubt == 1):
		return o.File.ErrorAt(o.returnsAt, "a sentence comes again after others: the rows seem to be sorted, %s. If sheets were joined, give each as a file of its own", remedy)
	case isMonotone && steps >= 2*input.EnoughLines:
		return o.File.ErrorAt(o.firstLine, "the words of each sentence seem to be sorted by their confidence, %s", remedy)
	}
	return nil
}

// sorted returns the heading and the other rows without words, and then the words in order.
// isWhole says that no sentence lacks a number or has one twice.
func (o *order) sorted() (lines []input.Line, isWhole bool, err error) {
	type placed struct {
		place
		line input.Line
	}
	var words []placed
	size := 0
	for r, err := range o.rows() {
		if err != nil {
			return nil, false, err
		}
		if size += r.Size(); size > maxSortedBytes || len(words)+len(lines) > workbook.MaxRows {
			return nil, false, o.File.ErrorAt(r.Number, "the rows are out of order, and too many to be sorted in memory; sort them by sentence, and then by word")
		}
		r.End = cmp.Or(r.End, o.Newline())
		if at, _ := o.placeOf(r); o.isWord(r) {
			words = append(words, placed{at, r.Line})
		} else {
			lines = append(lines, r.Line)
		}
	}
	slices.SortStableFunc(words, func(a, b placed) int { return a.compare(b.place) })
	isWhole = true
	for i, word := range words {
		isWhole = isWhole && (i == 0 || word.sentence != words[i-1].sentence || word.number == words[i-1].number+1)
		lines = append(lines, word.line)
	}
	return lines, isWhole, nil
}
