package sheet

import (
	"iter"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// undoHandling goes over a sheet of words for what a person may have done to it: sorted its rows, or added a column.
func (s *sheet) undoHandling() error {
	s.findOurColumns()
	s.findCorrections()
	order, rivals := s.newOrder(), s.newRivals()
	if order == nil && rivals == nil {
		return nil
	}
	for r := range s.wordsAsSaved() {
		if order != nil {
			order.add(r)
		}
		if rivals != nil {
			rivals.add(r)
		}
	}
	if rivals != nil {
		for _, label := range rivals.labels {
			s.columns[label].Doubt = rivals.doubt(label)
		}
	}
	if order == nil {
		return nil
	}
	return order.restore()
}

func (s *sheet) columnNamed(name string) int {
	return slices.IndexFunc(s.columns, func(column format.Field) bool { return strings.EqualFold(column.Name, name) })
}

// hasOurNumbers reports whether sentences and words are numbered as in a new sheet.
func (s *sheet) hasOurNumbers() bool {
	sentences := s.columnNamed(sentenceName)
	return s.columnNamed(numberName) >= 0 && slices.Equal(s.idColumns, []int{sentences}) && holdsNumbers(s.sample, sentences)
}

// findOurColumns finds those that a new sheet has so that it can be checked.
func (s *sheet) findOurColumns() {
	s.guessColumn, s.numberColumn = s.columnNamed(format.GuessKey), s.columnNamed(numberName)
	if s.guessColumn == s.words || s.guessColumn != noColumn && s.columns[s.guessColumn].Role == format.Named {
		s.guessColumn = noColumn
	}
	if s.numberColumn == noColumn {
		s.numberColumn = s.columnFor(format.Number)
	}
	if slices.Contains(s.idColumns, s.numberColumn) || s.numberColumn == s.words {
		s.numberColumn = noColumn
	}
	if s.numberColumn == noColumn || s.columnNamed(numberName) < 0 || s.columnNamed(sentenceName) < 0 {
		return
	}
	hasBrackets := func(context string) bool { return strings.Contains(context, "[") }
	if column := s.columnNamed(contextName); column >= 0 && tagging.Share(filledValues(s.sample, column), hasBrackets) > 0.5 {
		s.contextColumn = column
	}
	if s.contextColumn >= 0 || s.guessColumn >= 0 || s.columnFor(format.Head) >= 0 && !slices.Contains(filledValues(s.sample, s.numberColumn), "0") {
		s.positionColumn = s.numberColumn
	}
}

// isAid reports whether a column is there to help with correcting, and holds nothing of its own.
func (s *sheet) isAid(column int) bool {
	return column == s.contextColumn || column == s.guessColumn || column == s.columnNamed(doubtfulName)
}

// checkNotHeader finds a new sheet's header after it was sorted with the other rows.
func (s *sheet) checkNotHeader(r row) error {
	if r.value(0) != sentenceName || !slices.Contains(r.values(), wordName) {
		return nil
	}
	return s.File.ErrorAt(r.Number, "this header stands among the words, as after sorting or joining sheets; have one header, in the first row")
}

// checkSpelling notices a word that a spreadsheet program has taken for a number, a date or a formula.
func (s *sheet) checkSpelling(r row) error {
	if s.contextColumn == noColumn {
		return nil
	}
	word, context := s.slot(s.columns[s.words], r.cells).Text, r.value(s.contextColumn)
	if context == "" || strings.Contains(context, bracketed(word)) {
		return nil
	}
	return s.File.BadRow(r.Number, "the word %.40q is no longer the one in brackets in %.100q; a spreadsheet program changes numbers and dates in CSV. Type it again after an apostrophe or, if the change is meant, empty its %s",
		word, context, contextName)
}

// wordsAsSaved stops where the file is broken or past a limit, which reading it then reports.
func (s *sheet) wordsAsSaved() iter.Seq[row] {
	return func(yield func(row) bool) {
		ids, words, bytes := make([]string, len(s.idColumns)), 0, 0
		for r, err := range s.rows() {
			if err != nil || s.File.CheckLimits(r.Number, words, "") != nil || s.File.CheckFiller(r.Number, bytes) != nil {
				return
			}
			isWord := s.isWord(r)
			if starts := s.startsSentence(r, ids); words > 0 && (starts || !isWord && !s.idsGovern) {
				words, bytes = 0, 0
			}
			bytes += r.Size()
			if isWord {
				words++
				if !yield(r) {
					return
				}
			}
		}
	}
}
