package corpus

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// BaseRelation returns a relation without its subtype: nmod for nmod:poss.
func BaseRelation(relation string) string {
	base, _, _ := strings.Cut(relation, ":")
	return base
}

// foundTrees are the heads and relations that a file holds, valid or not.
type foundTrees struct{ heads, relations foundTags }

func (c *Corpus) findTrees() (foundTrees, error) {
	if c.keys != nil {
		return c.recordTrees()
	}
	if c.format != FormatCoNLLU {
		return foundTrees{}, c.File.errorAt(c.Sentences[0].Line, "this reads as %s, not as CoNLL-U; give a treebank of 10 columns, with HEAD in column 7 and DEPREL in column 8 (if it is one, use --format conllu)", c.format)
	}
	return foundTrees{c.columnTags(Dep, headColumn), c.columnTags(Dep, relationColumn)}, c.table.checkTreeColumns()
}

// withTrees returns a copy of the corpus that has the file's trees.
func (c *Corpus) withTrees() (*Corpus, error) {
	found, err := c.findTrees()
	if err != nil {
		return nil, err
	}
	parsed := *c
	parsed.Sentences = slices.Clone(c.Sentences)
	for i, sentence := range c.Sentences {
		heads := make([]int, len(sentence.Words))
		for j, word := range sentence.Words {
			if heads[j], err = found.head(i, j, word); err != nil {
				return nil, c.File.errorAt(c.lineOf(i, j), "%w", err)
			}
		}
		if word, problem := headProblem(heads); problem != "" {
			return nil, c.File.errorAt(c.lineOf(i, word), "%.40q %s; correct HEAD in %s, or remove the sentence", sentence.Words[word], problem, found.heads.place)
		}
		parsed.Sentences[i].Heads, parsed.Sentences[i].Tags = heads, found.relations.tags[i]
	}
	return &parsed, nil
}

func (t *table) checkTreeColumns() error {
	if t.isCoNLLU && len(t.namedColumns) > 0 {
		return t.file.errorf("--columns names a tag column, but trees are always in columns 7 and 8 of CoNLL-U; leave it out")
	}
	return nil
}

// head returns the HEAD of a word, if that and its DEPREL are valid.
func (f foundTrees) head(sentence, index int, word string) (int, error) {
	written, relation := f.heads.tags[sentence][index], f.relations.tags[sentence][index]
	head, err := strconv.Atoi(written)
	switch {
	case isMissing(written):
		err = fmt.Errorf("%.40q has no HEAD in %s; attach every word, or remove the sentence", word, f.heads.place)
	case err != nil:
		err = fmt.Errorf("the HEAD %.20q of %.40q is not a word number; write its head's number, or 0 for the root", written, word)
	case isMissing(relation):
		err = fmt.Errorf("%.40q has no DEPREL in %s; give every word a relation, or remove the sentence", word, f.relations.place)
	case strings.ContainsFunc(relation, unicode.IsSpace) || isNumber(relation) || BaseRelation(relation) == "":
		err = fmt.Errorf("the DEPREL %.40q of %.40q is not a relation; write one name, such as nsubj or nmod:poss", relation, word)
	}
	return head, err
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
