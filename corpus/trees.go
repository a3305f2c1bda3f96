package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/polyview/polyview/corpus/internal/survey"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// BaseRelation returns a relation without its subtype: nmod for nmod:poss.
func BaseRelation(relation string) string {
	base, _, _ := strings.Cut(relation, ":")
	return base
}

// withTrees returns a copy of the corpus that has the file's trees.
func (c *Corpus) withTrees(headField, relationField *survey.Field) (*Corpus, error) {
	written, headsErr := c.values(headField)
	relations, relationsErr := c.values(relationField)
	if err := cmp.Or(headsErr, relationsErr); err != nil {
		return nil, err
	}
	parsed := *c
	parsed.Sentences = slices.Clone(c.Sentences)
	for i, sentence := range c.Sentences {
		heads := make([]int, len(sentence.Words))
		for j, word := range sentence.Words {
			head, isNumber := survey.NumberIn(written[i][j])
			switch line, relation := c.lineOf(i, j), relations[i][j]; {
			case tagging.IsMissing(written[i][j]):
				return nil, c.File.ErrorAt(line, "%.40q has no HEAD in %s; attach every word, or remove the sentence", word, headField.Column)
			case !isNumber:
				return nil, c.File.ErrorAt(line, "the HEAD %.20q of %.40q is not a word number; write its head's number, or 0 for the root", written[i][j], word)
			case tagging.IsMissing(relation):
				return nil, c.File.ErrorAt(line, "%.40q has no DEPREL in %s; give every word a relation, or remove the sentence", word, relationField.Column)
			case strings.ContainsFunc(relation, unicode.IsSpace) || tagging.IsNumber(relation) || BaseRelation(relation) == "":
				return nil, c.File.ErrorAt(line, "the DEPREL %.40q of %.40q is not a relation; write one name, such as nsubj or nmod:poss", relation, word)
			}
			heads[j] = head
		}
		if word, problem := headProblem(heads); problem != "" {
			return nil, c.File.ErrorAt(c.lineOf(i, word), "%.40q %s; correct HEAD in %s, or remove the sentence", sentence.Words[word], problem, headField.Column)
		}
		parsed.Sentences[i].Heads, parsed.Sentences[i].Tags = heads, relations[i]
	}
	return &parsed, nil
}

// headProblem finds a word, counted from 0, whose heads don't lead to the root.
func headProblem(heads []int) (word int, problem string) {
	for word, head := range heads {
		switch {
		case head < 0 || head > len(heads):
			return word, fmt.Sprintf("has the head %d, but the sentence ends at word %d", head, len(heads))
		case head == word+1:
			return word, "is its own head"
		}
	}
	// A walk that meets an earlier walk reaches the root as that one did.
	reachedFrom := make([]int, 1+len(heads))
	for start := 1; start <= len(heads); start++ {
		at := start
		for at != 0 && reachedFrom[at] == 0 {
			reachedFrom[at], at = start, heads[at-1]
		}
		if reachedFrom[at] == start {
			return at - 1, fmt.Sprintf("is in a cycle: its head, word %d, depends on it", heads[at-1])
		}
	}
	return 0, ""
}

func (c *Corpus) checkPredictedTree(sentence int, heads []int) error {
	words := c.Sentences[sentence].Words
	if len(heads) != len(words) {
		return fmt.Errorf("%s: %d predicted heads for %d words", c.Place(sentence, 0), len(heads), len(words))
	}
	word, problem := headProblem(heads)
	if problem == "" {
		afterRoot := slices.Index(heads, 0) + 1
		other := slices.Index(heads[afterRoot:], 0)
		if other < 0 {
			return nil
		}
		word, problem = afterRoot+other, "is a second root"
	}
	return fmt.Errorf("%s: the predicted heads are not a tree: %.40q %s", c.Place(sentence, word), words[word], problem)
}
