package corpus

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

type counts struct{ sentences, words int }

// survey makes the checks and choices that depend on the whole file. It may go over the parts twice.
func (p *parser) survey(parts iter.Seq2[*Corpus, error]) (total counts, err error) {
	for part, err := range parts {
		if err != nil {
			return total, err
		}
		total.sentences += len(part.Sentences)
		total.words += part.WordCount()
		for _, rows := range part.rows {
			p.table.tallySentence(rows)
		}
	}
	switch {
	case total.sentences == 0:
		return total, emptyError(p.file)
	case p.table == nil:
		return total, nil
	}
	if err := p.table.checkInferredColumns(total); err != nil {
		return total, err
	}
	return total, p.table.surveyNesting(parts)
}

// majority counts the votes for a claim, less those against it.
type majority int

func (m *majority) vote(yes bool) {
	if yes {
		*m++
	} else {
		*m--
	}
}

func (m majority) holds() bool { return m > 0 }

// tally is what all of a table's rows say about its columns.
type tally struct {
	firstLine   int
	columns     []columnTally
	noWords     majority // the word column holds tags or numbers
	nestedPair  bool     // the second column of entities is inside the first
	firstIndex  string   // the number of the first word
	restarts    bool     // a later sentence starts with that number too
	strayIndex  string   // the first other number that a sentence starts with
	strayAtLine int
}

// columnTally is what one column holds. It ignores case, so that a wrong one
// is reported for the tag that has it.
type columnTally struct {
	filled                             bool
	spans, chunks, universal, otherPOS majority
	scheme                             schemeTally
}

func (t *table) tallySentence(rows []row) {
	if t.firstLine == 0 {
		t.firstLine, t.firstIndex = rows[0].line, strings.Clone(rows[0].cells[0].text)
		t.columns = make([]columnTally, t.width)
	} else if index := rows[0].cells[0].text; index == t.firstIndex {
		t.restarts = true
	} else if t.strayAtLine == 0 {
		t.strayAtLine, t.strayIndex = rows[0].line, strings.Clone(index)
	}
	if column, fixed := t.fixedTagColumn(NER); fixed {
		t.columns[column].scheme.add(t.tags(NER, column, rows))
		return
	}
	for _, row := range rows {
		t.noWords.vote(t.isNoWord(row.cells[t.wordColumn].text))
	}
	for column := t.wordColumn + 1; column < t.width; column++ {
		t.tallyColumn(column, rows)
	}
}

func (t *table) isNoWord(text string) bool {
	if isEntityTag(text) || isUniversalTag(text) {
		return true
	}
	if t.width <= 2 {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func (t *table) tallyColumn(column int, rows []row) {
	c, tags := &t.columns[column], t.tags(NER, column, rows)
	for i, tag := range tags {
		upper := strings.ToUpper(tag)
		c.filled = c.filled || tag != placeholder
		c.spans.vote(isEntityTag(upper))
		c.universal.vote(isUniversalTag(upper))
		c.otherPOS.vote(tag != rows[i].cells[t.wordColumn].text && otherPOSTag.MatchString(tag))
	}
	for _, span := range Spans(tags) {
		c.chunks.vote(slices.Contains(chunkTypes, span.Type))
	}
	c.scheme.add(tags)
}

// surveyNesting takes a pass of its own, because the first one finds which pair to compare.
func (t *table) surveyNesting(parts iter.Seq2[*Corpus, error]) error {
	candidates := t.columnsWhere(t.holdsEntities)
	if !t.indexed || len(candidates) < 2 {
		return nil
	}
	var repeats majority
	for part, err := range parts {
		if err != nil {
			return err
		}
		repeats += repeatsOf(part.rows, candidates[0], candidates[1])
	}
	t.nestedPair = !repeats.holds()
	return nil
}

// repeatsOf tells a column of predictions, which mostly repeats the one before
// it, from GermEval's inner column.
func repeatsOf(sentences [][]row, outer, inner int) (repeats majority) {
	for _, rows := range sentences {
		for _, row := range rows {
			if tag := row.cells[inner].text; tag != outside {
				repeats.vote(tag == row.cells[outer].text)
			}
		}
	}
	return repeats
}
