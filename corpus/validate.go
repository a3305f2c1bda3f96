package corpus

import (
	"fmt"
	"slices"
	"strings"
)

// checkTags reports the first tag of a column that is not valid for the task.
func (t *table) checkTags(task Task, column int, sentences [][]row, tags [][]string) error {
	problemWith := entityTagProblem()
	if task == POS {
		// In a universal column any other tag is a slip, unless the user vouches for the column.
		problemWith = posTagProblem(len(t.namedColumns) == 0 && share(slices.Concat(tags...), isUniversalTag) > 0.5, t.wordColumn, column)
	}
	for i, rows := range sentences {
		for j, row := range rows {
			tag, word := tags[i][j], row.cells[t.wordColumn].text
			switch missing := tag == "" || tag == placeholder; {
			case missing && t.isCoNLLU && task == NER:
				return t.file.errorAt(row.line, "%.40q has no entity tag; use --task pos for a treebank, or give every word NER=TAG in the last column", word)
			case missing:
				return t.file.errorAt(row.line, "%.40q has no tag in column %d; tag every word, or remove the sentence", word, column+1)
			}
			if problem := problemWith(tag); problem != "" {
				return t.file.errorAt(row.line, "the tag %.40q of %.40q %s", tag, word, problem)
			}
		}
	}
	return nil
}

func entityTagProblem() func(tag string) string {
	spellings := map[string]string{}
	return func(tag string) string {
		if !isEntityTag(tag) {
			return "is not an entity tag; write O, or a prefix and a type as in B-PER and I-PER"
		}
		_, entityType := SplitTag(tag)
		key := strings.ToUpper(entityType)
		if earlier, seen := spellings[key]; seen && earlier != entityType {
			return fmt.Sprintf("differs only in case from the earlier type %q; spell each type one way", earlier)
		}
		spellings[key] = entityType
		return ""
	}
}

func posTagProblem(universal bool, wordColumn, tagColumn int) func(tag string) string {
	return func(tag string) string {
		switch prefix, _ := SplitTag(tag); {
		case prefix == 'B' || prefix == 'I':
			return "is an entity tag, not a part of speech; use --task ner, or name another column with --columns"
		case strings.Contains(tag, " "):
			return "holds a space; give each word one tag"
		case universal && !isUniversalTag(tag):
			return fmt.Sprintf("is not a universal part of speech, as the others are; correct it, or accept any tag with --columns %d,%d", wordColumn+1, tagColumn+1)
		}
		return ""
	}
}
