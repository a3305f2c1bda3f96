package corpus

import (
	"fmt"
	"slices"
	"strings"
)

// checkTags reports the first tag that is not valid for the task.
func (c *Corpus) checkTags(task Task, found foundTags) error {
	problemWith := entityTagProblem()
	if task == POS {
		// In a universal column any other tag is a slip, unless the user vouches for the column.
		problemWith = posTagProblem(found.vouch != "" && share(slices.Concat(found.tags...), isUniversalTag) > 0.5, found.vouch)
	}
	for i, sentence := range c.Sentences {
		for j, word := range sentence.Words {
			tag := found.tags[i][j]
			switch {
			case isMissing(tag) && c.format == FormatCoNLLU && task == NER:
				return c.File.errorAt(c.lineOf(i, j), "%.40q has no entity tag; use --task pos for a treebank, or give every word NER=TAG in the last column", word)
			case isMissing(tag):
				return c.File.errorAt(c.lineOf(i, j), "%.40q has no tag in %s; tag every word, or remove the sentence", word, found.place)
			}
			if problem := problemWith(tag); problem != "" {
				return c.File.errorAt(c.lineOf(i, j), "the tag %.40q of %.40q %s", tag, word, problem)
			}
		}
	}
	return nil
}

func isMissing(tag string) bool { return tag == "" || tag == placeholder }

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

func posTagProblem(universal bool, vouch string) func(tag string) string {
	return func(tag string) string {
		switch prefix, _ := SplitTag(tag); {
		case prefix == 'B' || prefix == 'I':
			return "is an entity tag, not a part of speech; use --task ner, or name another column with --columns"
		case strings.Contains(tag, " "):
			return "holds a space; give each word one tag"
		case universal && !isUniversalTag(tag):
			return fmt.Sprintf("is not a universal part of speech, as the others are; correct it, or accept any tag with --columns %s", vouch)
		}
		return ""
	}
}
