package corpus

import (
	"regexp"
	"slices"
)

// otherPOSTag matches the usual spelling of tags outside the universal set: NNP, Prep, PRP$.
var otherPOSTag = regexp.MustCompile(`^[A-Z][A-Za-z0-9$_:+.-]*$`)

// fixedTagColumn returns the task's column if the user or the format names it.
func (t *table) fixedTagColumn(task Task) (column int, fixed bool) {
	switch {
	case len(t.namedColumns) > 0:
		return t.namedColumns[0], true
	case t.isCoNLLU && task == NER:
		return miscColumn, true
	case t.isCoNLLU:
		return uposColumn, true
	}
	return noColumn, false
}

// tagColumn returns the column that holds the task's tags or is left empty for
// them, or noColumn.
func (t *table) tagColumn(task Task) (int, error) {
	if column, fixed := t.fixedTagColumn(task); fixed {
		return column, nil
	}
	candidates := t.columnsNamedFor(task)
	if len(candidates) == 0 && task == POS {
		candidates = t.posColumns()
	} else if len(candidates) == 0 {
		candidates = t.columnsWhere(t.holdsEntities)
	}
	if len(candidates) == 0 {
		return t.spareColumn(task), nil
	}
	if len(candidates) == 1 || task == NER && t.nestedPair {
		return candidates[0], nil
	}
	word, first, second := t.wordColumn+1, candidates[0]+1, candidates[1]+1
	return noColumn, t.file.errorAt(t.firstLine, "columns %d and %d both hold %s tags; choose with --columns %d,%d or --columns %d,%d",
		first, second, task, word, first, word, second)
}

// columnsNamedFor returns the columns that a spreadsheet's header gives to the task.
func (t *table) columnsNamedFor(task Task) []int {
	if task == NER { // "entity" may also head names or links
		return t.columnsWhere(func(column int) bool {
			return t.sheet.role(column) == entityRole && (t.holdsSpans(column) || !t.columns[column].filled)
		})
	}
	if universal := t.columnsWhere(func(column int) bool { return t.sheet.role(column) == universalRole }); len(universal) > 0 {
		return universal
	}
	return t.columnsWhere(func(column int) bool { return t.sheet.role(column) == posRole })
}

// spareColumn returns a column that is meant for tags although its content doesn't show it, or noColumn.
func (t *table) spareColumn(task Task) int {
	for _, column := range t.tagColumns {
		if t.sheet.role(column) == tagRole && (!t.columns[column].filled || task == POS && !t.holdsSpans(column)) {
			return column
		}
	}
	if last := t.width - 1; slices.Contains(t.tagColumns, last) && !t.columns[last].filled && t.place(last).Name == "" {
		return last
	}
	return noColumn
}

func (t *table) columnsWhere(test func(column int) bool) []int {
	var columns []int
	for _, column := range t.tagColumns {
		if test(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (t *table) holdsSpans(column int) bool { return t.columns[column].spans.holds() }

func (t *table) holdsEntities(column int) bool { return t.columns[column].holdsEntities() }

func (t *table) posColumns() []int {
	universal := t.columnsWhere(func(column int) bool { return t.columns[column].universal.holds() })
	// Beside entities, other tags are a feature of an NER corpus, which was probably given by mistake.
	if len(universal) > 0 || len(t.columnsWhere(t.holdsEntities)) > 0 {
		return universal
	}
	return t.columnsWhere(t.holdsOtherPOS)
}

func (t *table) holdsOtherPOS(column int) bool {
	return !t.holdsSpans(column) && t.columns[column].otherPOS.holds()
}

// scoredColumns returns the gold and the predicted column of a conlleval file.
func (t *table) scoredColumns(task Task, sentences [][]row) ([]int, error) {
	if len(t.namedColumns) == 2 {
		return t.namedColumns, nil
	}
	gold, predicted := t.width-2, t.width-1
	if len(t.namedColumns) > 0 || t.isCoNLLU || gold <= t.wordColumn || !t.isScoredPair(task, sentences, gold, predicted) {
		return nil, t.file.errorAt(t.firstLine, "the last two columns are not gold and predicted %s tags; give predictions with --pred or --model, or use --columns WORD,GOLD,PREDICTED", task)
	}
	return []int{gold, predicted}, nil
}

// isScoredPair is false for gold files that end in two columns of different
// tags: chunks and entities in CoNLL-2003, outer and inner entities in GermEval.
func (t *table) isScoredPair(task Task, sentences [][]row, gold, predicted int) bool {
	if task == POS {
		return t.holdsOtherPOS(gold)
	}
	nested := t.indexed && !repeatsOf(sentences, gold, predicted).holds()
	return t.holdsSpans(gold) && t.holdsEntities(gold) == t.holdsEntities(predicted) && !nested
}

func (t *table) missingTagsError(task Task) error {
	const remedy = "or name the columns with --columns WORD,TAG"
	switch {
	case task == POS && len(t.columnsWhere(t.holdsEntities)) > 0:
		return t.file.errorAt(t.firstLine, "the file has entity tags, not parts of speech; use --task ner, %s", remedy)
	case task == NER && len(t.columnsWhere(t.holdsSpans)) > 0:
		return t.file.errorAt(t.firstLine, "the file has chunk tags, not entity tags; give another file, %s", remedy)
	case task == NER && len(t.posColumns()) > 0:
		return t.file.errorAt(t.firstLine, "the file has parts of speech, not entity tags such as B-PER and O; use --task pos, %s", remedy)
	}
	return t.file.errorAt(t.firstLine, "no column holds %s tags; put a tag after each word, %s", task, remedy)
}
