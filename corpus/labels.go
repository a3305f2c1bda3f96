package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// labeled returns a copy of the corpus that has the file's labels for a task.
func (c *Corpus) labeled(task Task) (*Corpus, error) {
	switch fields, err := c.survey.Labels(task); {
	case err != nil:
		return nil, err
	case len(fields) == 0 && task == Dep:
		return nil, c.File.ErrorAt(c.Sentences[0].Line, `this reads as %s, without trees; give CoNLL-U with HEAD in column 7 and DEPREL in column 8 (if it is that, use --format conllu), or JSON Lines with "tokens", "head" and "deprel"`, c.format)
	case len(fields) == 0:
		return nil, c.survey.MissingError(task)
	case task == Dep:
		return c.withTrees(fields[0], fields[1])
	default:
		return c.withTags(task, fields[0])
	}
}

// values returns what a field holds for each sentence.
func (c *Corpus) values(field *survey.Field) (sentences [][]string, err error) {
	for _, block := range c.blocks {
		if len(block.Records) == 0 {
			continue
		}
		values, err := block.Values(field.Field)
		if err != nil {
			return nil, err
		}
		for _, record := range block.Records {
			length := len(record.Words)
			sentences, values = append(sentences, values[:length:length]), values[length:]
		}
	}
	return sentences, nil
}

func (c *Corpus) withTags(task Task, field *survey.Field) (*Corpus, error) {
	written, err := c.values(field)
	if err == nil && c.survey.Declared {
		err = c.nameNumbers(field, written)
	}
	if err != nil {
		return nil, err
	}
	isSheet := c.survey.Delimiter != ""
	if task == NER && c.survey.Typed {
		tagging.MendEntityCase(written, isSheet)
	} else if task == POS && isSheet {
		tagging.MendUniversalCase(written)
	}
	if err := c.checkTags(task, field, written); err != nil {
		return nil, err
	}
	tagged := *c
	tagged.writtenTags, tagged.Sentences = written, slices.Clone(c.Sentences)
	for i, tags := range written {
		if task == NER {
			tags = tagging.IOB2.Convert(tags)
		}
		tagged.Sentences[i].Tags = tags
	}
	return &tagged, nil
}

// nameNumbers never guesses, since each data set numbers its tags in its own order.
func (c *Corpus) nameNumbers(field *survey.Field, written [][]string) error {
	for i, tags := range written {
		for j, tag := range tags {
			switch number, isNumber := survey.NumberIn(tag); {
			case !isNumber:
			case field.Names == nil:
				return c.File.ErrorAt(c.lineOf(i, j), "the tags in %s are numbers; say what 0, 1, 2… stand for, in the data set's order, as in --tag-names O,B-PER,I-PER", field.Column)
			case number < 0 || number >= len(field.Names):
				return c.File.ErrorAt(c.lineOf(i, j), "the tag %d of %.40q has no name, since --tag-names gives those from 0 to %d; name every tag", number, c.Sentences[i].Words[j], len(field.Names)-1)
			default:
				tags[j] = field.Names[number]
			}
		}
	}
	return nil
}

// checkTags reports the first tag that is not valid for the task.
func (c *Corpus) checkTags(task Task, field *survey.Field, written [][]string) error {
	problemWith := entityTagProblem()
	if task == POS {
		problemWith = c.posTagProblem(field, written)
	}
	for i, sentence := range c.Sentences {
		for j, word := range sentence.Words {
			tag := written[i][j]
			if tagging.IsMissing(tag) {
				return c.File.ErrorAt(c.lineOf(i, j), "%.40q has no tag in %s; %s", word, field.Column, cmp.Or(field.Remedy, "tag every word, or remove the sentence"))
			}
			if problem := problemWith(tag); problem != "" {
				return c.File.ErrorAt(c.lineOf(i, j), "the tag %.40q of %.40q %s", tag, word, problem)
			}
		}
	}
	return nil
}

func entityTagProblem() func(tag string) string {
	spellings := map[string]string{}
	return func(tag string) string {
		if !tagging.IsEntity(tag) {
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

// posTagProblem takes any other tag among universal ones for a slip, unless the user has named the field.
func (c *Corpus) posTagProblem(field *survey.Field, written [][]string) func(tag string) string {
	isUniversal := field.Role != format.Named && tagging.Share(slices.Concat(written...), tagging.IsUniversal) > 0.5
	return func(tag string) string {
		switch prefix, _ := SplitTag(tag); {
		case prefix == 'B' || prefix == 'I':
			return "is an entity tag, not a part of speech; use --task ner, or name another column with --columns"
		case strings.Contains(tag, " "):
			return "holds a space; give each word one tag"
		case isUniversal && !tagging.IsUniversal(tag):
			return fmt.Sprintf("is not a universal part of speech, as the others are; correct it, or accept any tag with --columns %s,%s", c.survey.Layout.Words.Flag(), field.Flag())
		}
		return ""
	}
}
