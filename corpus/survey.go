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
		for _, record := range part.records {
			p.keys.tallyRecord(record)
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
	firstLine    int
	firstCells   []string
	firstIsAlone bool // in its sentence
	spacedWords  int
	tagColumns   []int // that may hold tags
	columns      []columnTally
	noWords      majority // the word column holds tags or numbers
	nestedPair   bool     // the second column of entities is inside the first
	firstIndex   string   // the number of the first word
	restarts     bool     // a later sentence starts with that number too
	strayIndex   string   // the first other number that a sentence starts with
	strayAtLine  int
}

// columnTally is what one column holds. It ignores case, so that a wrong one
// is reported for the tag that has it.
type columnTally struct {
	filled                             bool
	strays                             int // cells that are neither entity tags nor universal ones
	spans, chunks, universal, otherPOS majority
	scheme                             schemeTally
}

func (t *table) tallySentence(rows []row) {
	if t.firstLine == 0 {
		t.firstLine, t.firstIndex = rows[0].line, strings.Clone(rows[0].cells[0].text)
		t.columns, t.tagColumns, t.firstIsAlone = make([]columnTally, t.width), t.otherColumns(), len(rows) == 1
		for _, cell := range rows[0].cells[:t.width] {
			t.firstCells = append(t.firstCells, strings.Clone(cell.text))
		}
	} else if index := rows[0].cells[0].text; index == t.firstIndex {
		t.restarts = true
	} else if t.strayAtLine == 0 {
		t.strayAtLine, t.strayIndex = rows[0].line, strings.Clone(index)
	}
	if column, fixed := t.fixedTagColumn(NER); fixed {
		t.columns[column].scheme.add(upperCased(t.tags(NER, column, rows)))
		return
	}
	words := t.tags(NER, t.wordColumn, rows)
	for _, word := range words {
		t.noWords.vote(t.isNoWord(word))
		if strings.Contains(word, " ") {
			t.spacedWords++
		}
	}
	for _, column := range t.tagColumns {
		t.columns[column].add(t.tags(NER, column, rows), words)
	}
}

func upperCased(tags []string) []string {
	upper := make([]string, len(tags))
	for i, tag := range tags {
		upper[i] = strings.ToUpper(tag)
	}
	return upper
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

// add tallies a sentence's cells. Blank ones have no say.
func (c *columnTally) add(tags, words []string) {
	upper := upperCased(tags)
	for i, tag := range tags {
		if tag == "" {
			continue
		}
		isEntity, isUniversal := isEntityTag(upper[i]), isUniversalTag(upper[i])
		c.filled = c.filled || tag != placeholder
		c.spans.vote(isEntity)
		c.universal.vote(isUniversal)
		c.otherPOS.vote((i >= len(words) || tag != words[i]) && otherPOSTag.MatchString(tag))
		if !isEntity && !isUniversal && tag != placeholder {
			c.strays++
		}
	}
	for _, span := range Spans(upper) {
		if span.Type != "" {
			c.chunks.vote(slices.Contains(chunkTypes, span.Type))
		}
	}
	c.scheme.add(upper)
}

func (c *columnTally) holdsEntities() bool { return c.spans.holds() && !c.chunks.holds() }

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
