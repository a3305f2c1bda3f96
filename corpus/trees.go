package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// BaseRelation returns a relation without its subtype: nmod for nmod:poss.
func BaseRelation(relation string) string {
	base, _, _ := strings.Cut(relation, ":")
	return base
}

// withTrees returns a copy of the corpus that has the file's trees.
func (c *Corpus) withTrees(headField, relationField *survey.Field, asked rigor) (*Corpus, error) {
	heads, headsErr := c.values(headField)
	relations, relationsErr := c.values(relationField)
	unusable := cmp.Or(headsErr, relationsErr)
	if unusable != nil && asked != lenient {
		return nil, unusable
	}
	if relationField.Names != nil {
		if err := c.nameNumbers(relationField, relations); err != nil {
			return nil, err
		}
	}
	if c.survey.Delimiter != "" {
		tagging.MendRelationCase(relations)
	}
	parsed, reader := *c, treeReader{headField.Column, relationField.Column, asked}
	parsed.Sentences, parsed.unusable = slices.Clone(c.Sentences), unusable
	var problems input.Problems
	for i, sentence := range c.Sentences {
		sentence.Tags, sentence.Heads = relations[i], make([]int, len(sentence.Words))
		word, problem := reader.read(sentence, heads[i])
		if problem != "" && (!problems.Add(c.File.BadRow(c.lineOf(i, word), "%s", problem)) || !headField.Filled) {
			break
		}
		parsed.Sentences[i] = sentence
	}
	if len(problems) == 0 && !headField.Filled && asked == lenient {
		return nil, c.File.ErrorAt(c.Sentences[0].Line, "no word has a HEAD in %s; give a parser's output", headField.Column)
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return &parsed, nil
}

type treeReader struct {
	heads, relations Column
	asked            rigor
}

// read fills in a sentence's heads, and opens its relations where they may be. It returns its first problem.
func (t treeReader) read(sentence Sentence, written []string) (word int, problem string) {
	for i, word := range sentence.Words {
		head, isNumber := survey.NumberIn(strings.TrimSuffix(written[i], ".0")) // as pandas writes a column with gaps
		relation := sentence.Tags[i]
		isOpen := written[i] == Open || written[i] == tagging.Placeholder
		isRelation := !tagging.IsMissing(relation) && !strings.ContainsFunc(relation, unicode.IsSpace) && !tagging.IsNumber(relation) && BaseRelation(relation) != ""
		switch {
		case t.asked == lenient:
			isOpen = !isNumber || head < 0 || head > len(written) || head == i+1
		case written[i] == "" && t.asked == partial:
			return i, fmt.Sprintf("%.40q has no HEAD in %s; write its head's number, 0 for the root, or ? to leave it open", word, t.heads)
		case written[i] == "" || isOpen && t.asked == complete:
			return i, fmt.Sprintf("%.40q has no HEAD in %s; attach every word, or remove the sentence", word, t.heads)
		case !isNumber && !isOpen:
			return i, fmt.Sprintf("the HEAD %.20q of %.40q is not a word number; write its head's number, or 0 for the root", written[i], word)
		case head < 0:
			return i, fmt.Sprintf("%.40q has the head %d; write its head's number, or 0 for the root", word, head)
		case relation == tagging.Placeholder && isOpen:
		case tagging.IsMissing(relation) && t.asked == partial:
			return i, fmt.Sprintf("%.40q has no DEPREL in %s; write its relation, or ? to leave it open", word, t.relations)
		case tagging.IsMissing(relation) || relation == Open && t.asked == complete:
			return i, fmt.Sprintf("%.40q has no DEPREL in %s; give every word a relation, or remove the sentence", word, t.relations)
		case !isRelation:
			return i, fmt.Sprintf("the DEPREL %.40q of %.40q is not a relation; write one name, such as nsubj or nmod:poss", relation, word)
		}
		if isOpen {
			head = OpenHead
		}
		if !isRelation {
			sentence.Tags[i] = Open
		}
		sentence.Heads[i] = head
	}
	if word, problem := headProblem(sentence.Heads); problem != "" && t.asked != lenient {
		return word, fmt.Sprintf("%.40q %s; correct HEAD in %s, or remove the sentence", sentence.Words[word], problem, t.heads)
	}
	return 0, ""
}

// headProblem finds a word, counted from 0, whose heads don't lead to the root, or to one that is open.
func headProblem(heads []int) (word int, problem string) {
	for word, head := range heads {
		switch {
		case head < OpenHead || head > len(heads):
			return word, fmt.Sprintf("has the head %d, but the sentence ends at word %d", head, len(heads))
		case head == word+1:
			return word, "is its own head"
		}
	}
	// A walk that meets an earlier walk reaches the root as that one did.
	reachedFrom := make([]int, 1+len(heads))
	for start := 1; start <= len(heads); start++ {
		at := start
		for at > 0 && reachedFrom[at] == 0 {
			reachedFrom[at], at = start, heads[at-1]
		}
		if at > 0 && reachedFrom[at] == start {
			return at - 1, fmt.Sprintf("is in a cycle: its head, word %d, depends on it", heads[at-1])
		}
	}
	return 0, ""
}

// predictedTreeProblem also asks for one root, and for a head for every word.
func predictedTreeProblem(heads []int) (word int, problem string) {
	afterRoot := slices.Index(heads, 0) + 1
	if open := slices.Index(heads, OpenHead); open >= 0 {
		return open, "has no head"
	}
	if other := slices.Index(heads[afterRoot:], 0); other >= 0 {
		return afterRoot + other, "is a second root"
	}
	return headProblem(heads)
}
