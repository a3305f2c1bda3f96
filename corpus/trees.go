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

func readTrees(file File) (*Corpus, error) {
	c, err := ReadWords(file)
	if err != nil {
		return nil, err
	}
	if c.format != FormatCoNLLU {
		return nil, file.errorAt(c.Sentences[0].Line, "this reads as %s, not as CoNLL-U; give a treebank of 10 columns, with HEAD in column 7 and DEPREL in column 8 (if it is one, use --format conllu)", c.format)
	}
	if err := c.table.checkTreeColumns(); err != nil {
		return nil, err
	}
	for i, rows := range c.rows {
		sentence := &c.Sentences[i]
		sentence.Heads, sentence.Tags = make([]int, len(rows)), make([]string, len(rows))
		for j, row := range rows {
			if sentence.Heads[j], sentence.Tags[j], err = c.table.attachment(row); err != nil {
				return nil, err
			}
		}
		if word, problem := headProblem(sentence.Heads); problem != "" {
			return nil, file.errorAt(rows[word].line, "%.40q %s; correct HEAD in column 7, or remove the sentence", sentence.Words[word], problem)
		}
	}
	return c, nil
}

func (t *table) checkTreeColumns() error {
	if t.isCoNLLU && len(t.namedColumns) > 0 {
		return t.file.errorf("--columns names a tag column, but trees are always in columns 7 and 8 of CoNLL-U; leave it out")
	}
	return nil
}

// attachment returns the HEAD and DEPREL of a word's line.
func (t *table) attachment(r row) (head int, relation string, err error) {
	word, written, relation := r.cells[t.wordColumn].text, r.cells[headColumn].text, r.cells[relationColumn].text
	head, err = strconv.Atoi(written)
	switch {
	case written == placeholder:
		err = t.file.errorAt(r.line, "%.40q has no HEAD in column 7; attach every word, or remove the sentence", word)
	case err != nil:
		err = t.file.errorAt(r.line, "the HEAD %.20q of %.40q is not a word number; write its head's number, or 0 for the root", written, word)
	case relation == placeholder:
		err = t.file.errorAt(r.line, "%.40q has no DEPREL in column 8; give every word a relation, or remove the sentence", word)
	case strings.ContainsFunc(relation, unicode.IsSpace) || isNumber(relation) || BaseRelation(relation) == "":
		err = t.file.errorAt(r.line, "the DEPREL %.40q of %.40q is not a relation; write one name, such as nsubj or nmod:poss", relation, word)
	}
	return head, relation, err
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
