package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// rigor is how much is asked of a file's labels.
type rigor int

const (
	complete rigor = iota // every word has a valid label
	partial               // or one that is left open
	lenient               // what is not valid is open
)

// labeled returns a copy of the corpus that has the file's labels for a task.
func (c *Corpus) labeled(task Task, asked rigor) (*Corpus, error) {
	fields, err := c.survey.Labels(task)
	if c.purpose.WantsGuesses {
		fields, err = c.survey.Guesses(task)
	}
	switch {
	case err != nil:
		return nil, err
	case len(fields) == 0 && task == Dep:
		return nil, c.File.ErrorAt(c.Sentences[0].Line, `this reads as %s, without trees; give CoNLL-U with HEAD in column 7 and DEPREL in column 8 (if it is that, use --format conllu), or a sheet or JSON Lines with "head" and "deprel"`, c.format)
	case len(fields) == 0:
		return nil, c.survey.MissingError(task)
	case asked != lenient && cmp.Or(fields[0].Doubt, fields[len(fields)-1].Doubt) != nil:
		return nil, cmp.Or(fields[0].Doubt, fields[len(fields)-1].Doubt)
	case task == Dep:
		return c.withTrees(fields[0], fields[1], asked)
	case fields[0].IsSpans() && fields[0].IsBlank() && c.survey.UnreadError() != nil:
		return nil, c.survey.UnreadError()
	}
	return c.withTags(task, fields[0], asked)
}

// values returns what a field holds for each sentence, and the mistakes in it. A block with a mistake has what is certain, or blanks.
func (c *Corpus) values(field *survey.Field) (sentences [][]string, _ error) {
	var problems input.Problems
	wantsMore := true
	for _, block := range c.blocks {
		if len(block.Records) == 0 {
			continue
		}
		values, err := block.Values(field.Field)
		wantsMore = wantsMore && problems.Add(err)
		for _, record := range block.Records {
			length := len(record.Words)
			if len(values) < length {
				values = make([]string, length)
			}
			sentences, values = append(sentences, values[:length:length]), values[length:]
		}
	}
	return sentences, problems.Err()
}

func (c *Corpus) withTags(task Task, field *survey.Field, asked rigor) (*Corpus, error) {
	tagged := *c
	written, err := c.values(field)
	if asked == lenient && field.Filled {
		tagged.unusable, err = err, nil
	}
	if err == nil && c.survey.Declared {
		err = c.nameNumbers(field, written)
	}
	if err != nil {
		return nil, err
	}
	c.respell(task, field, written)
	if err := c.checkTags(task, field, written, asked); err != nil {
		return nil, err
	}
	tagged.writtenTags, tagged.Sentences, tagged.hasSpans = written, slices.Clone(c.Sentences), task == NER && field.IsSpans()
	for i, tags := range written {
		if task == NER {
			tags = tagging.IOB2.Convert(tags)
		}
		tagged.Sentences[i].Tags = tags
	}
	return &tagged, nil
}

// respell gives tags their usual spelling, in place.
func (c *Corpus) respell(task Task, field *survey.Field, written [][]string) {
	isSheet := c.survey.Delimiter != ""
	if task == POS {
		for i := 0; i < len(written) && field.IsSpans(); i++ {
			for j, tag := range written[i] {
				_, written[i][j] = SplitTag(tag)
			}
		}
		if isSheet {
			tagging.MendUniversalCase(written)
		}
		return
	}
	for _, tags := range written {
		field.Entities.Read(tags)
	}
	if c.survey.Typed || field.IsSpans() && c.purpose.WantsGuesses { // a language model spells as freely
		tagging.MendEntityCase(written, isSheet)
	}
}

// nameNumbers never guesses, since each data set numbers its tags in its own order.
func (c *Corpus) nameNumbers(field *survey.Field, written [][]string) error {
	for i, tags := range written {
		for j, tag := range tags {
			switch number, isNumber := survey.NumberIn(tag); {
			case !isNumber || field.Names == nil && tag == "0" && field.Entities.IsMarked():
			case field.Names == nil:
				return c.File.ErrorAt(c.lineOf(i, j), "the tags in %s are numbers; say what 0, 1, 2… stand for, in the data set's order, as in --tag-names O,B-PER,I-PER", field.Column)
			case number < 0 || number >= len(field.Names):
				return c.File.ErrorAt(c.lineOf(i, j), "the tag %d of %.40q has no name, since there are those from 0 to %d; name every tag with --tag-names", number, c.Sentences[i].Words[j], len(field.Names)-1)
			default:
				tags[j] = field.Names[number]
			}
		}
	}
	return nil
}

// checkTags reports the tags that are not valid for the task or, if it is lenient, opens them.
func (c *Corpus) checkTags(task Task, field *survey.Field, written [][]string, asked rigor) error {
	problemWith, remedy := c.entityTagProblem(written), "tag every word, with O for no entity"
	if task == POS {
		problemWith, remedy = c.posTagProblem(field, written, asked), "tag every word"
	}
	if asked == partial {
		remedy += " and ? to leave one open"
	}
	var problems input.Problems
	for i, sentence := range c.Sentences {
		for j, word := range sentence.Words {
			var err error
			switch tag := written[i][j]; {
			case tagging.IsMissing(tag):
				err = c.File.BadRow(c.lineOf(i, j), "%.40q has no tag in %s; %s", word, field.Column, cmp.Or(field.Remedy, remedy+", or remove the sentence"))
			case tag == Open && asked != complete:
			case tag == Open && (task == NER || word != tag): // some sets tag punctuation as itself
				err = c.File.BadRow(c.lineOf(i, j), "the tag of %.40q is left open, as only sentences to train on may be; tag it, or remove the sentence", word)
			case problemWith(tag) != "":
				err = c.File.BadRow(c.lineOf(i, j), "the tag %.40q of %.40q %s", tag, word, problemWith(tag))
			}
			if err != nil && asked == lenient && field.Filled {
				written[i][j] = Open
			} else if !problems.Add(err) || err != nil && !field.Filled {
				return problems.Err()
			}
		}
	}
	return problems.Err()
}

func (c *Corpus) entityTagProblem(written [][]string) func(tag string) string {
	spellings := map[string]string{} // the first of each type
	for _, tags := range slices.Backward(written) {
		for _, tag := range slices.Backward(tags) {
			if prefix, entityType := SplitTag(tag); prefix != 0 && prefix != 'O' {
				spellings[strings.ToUpper(entityType)] = entityType
			}
		}
	}
	return func(tag string) string {
		_, entityType := SplitTag(tag)
		first, _, hasSpace := strings.Cut(entityType, " ")
		switch earlier := spellings[strings.ToUpper(entityType)]; {
		case !tagging.IsEntity(tag):
			return "is not an entity tag; write O, or a prefix and a type as in B-PER and I-PER"
		case earlier != entityType:
			return fmt.Sprintf("differs only in case from the earlier type %q; spell each type one way", earlier)
		case hasSpace && spellings[strings.ToUpper(first)] != "" && !c.survey.Typed && !c.survey.Declared:
			return "looks like a tag with more after it; remove the rest or, if it is one type, put tabs between the columns"
		}
		return ""
	}
}

// posTagProblem takes any other tag among universal ones for a slip, unless the user has named the field.
func (c *Corpus) posTagProblem(field *survey.Field, written [][]string, asked rigor) func(tag string) string {
	isUniversal := asked != lenient && field.Role != format.Named && tagging.Share(tagging.Decided(written), tagging.IsUniversal) > 0.5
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
