package corpus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/internal/format"
	"github.com/polyview/polyview/corpus/internal/input"
	"github.com/polyview/polyview/corpus/internal/tagging"
)

// Morphology is a word's Lemma, UPOS, XPOS and Features, as CoNLL-U spells them. In a prediction, a column that the model lacks is "".
type Morphology = tagging.Morphology

// Empty is CoNLL-U's mark of a cell without a value.
const Empty = tagging.Placeholder

// IsFilled reports whether a cell of a Morphology has a value.
func IsFilled(cell string) bool { return cell != "" && cell != Empty && cell != Open }

// WithMorphology returns a copy of the corpus whose sentences have theirs, if it is CoNLL-U.
func (c *Corpus) WithMorphology() (*Corpus, error) {
	if len(c.records) == 0 || c.survey.Morphology == nil {
		return c, nil
	}
	filled := *c
	filled.Sentences = slices.Clone(c.Sentences)
	var problems input.Problems
	first := 0
	for _, block := range c.blocks {
		if len(block.Records) == 0 {
			continue
		}
		words := make([]Morphology, len(block.Records[0].Words))
		for _, column := range tagging.MorphologyColumns {
			values := slices.Repeat([]string{Empty}, len(words))
			if field, isThere := c.survey.Morphology[column]; isThere {
				values, _ = block.Values(field) // every row has every column
			}
			for i, value := range values {
				*words[i].Cell(column) = cmp.Or(value, Empty)
			}
		}
		for i, word := range words {
			if problem := morphologyProblem(word); problem != "" && !problems.Add(c.File.BadRow(c.lineOf(first, i), "%.40q has %s", c.Sentences[first].Words[i], problem)) {
				return nil, problems.Err()
			}
		}
		filled.Sentences[first].Morphology, first = words, first+1
	}
	return &filled, problems.Err()
}

var featureList = regexp.MustCompile(`^[^\s|=]+=[^\s|=]+(\|[^\s|=]+=[^\s|=]+)*$`)

func morphologyProblem(word Morphology) string {
	switch {
	case IsFilled(word.UPOS) && !slices.Contains(UniversalTags, word.UPOS):
		return fmt.Sprintf("the UPOS %.40q, which is not a universal part of speech; correct it, or move it to XPOS", word.UPOS)
	case IsFilled(word.Features) && !featureList.MatchString(word.Features):
		return fmt.Sprintf("the FEATS %.60q; write them as in Case=Nom|Number=Sing, or _ for none", word.Features)
	}
	return ""
}

// readColumns reads for UD. The sentences have the labels of Dep if the file has trees, and else those of POS.
func readColumns(file File, asked rigor) (*Corpus, error) {
	c, hasTrees, err := readCoNLLU(file)
	if err == nil {
		c, err = c.WithMorphology()
	}
	switch {
	case err != nil:
		return nil, err
	case hasTrees:
		return c.labeled(Dep, asked)
	}
	for i, sentence := range c.Sentences {
		c.Sentences[i] = ForTask(POS, sentence)
	}
	if !slices.ContainsFunc(slices.Concat(c.Tags()...), IsFilled) {
		return nil, file.ErrorAt(c.Sentences[0].Line, "no word has a UPOS or a HEAD; fill in one of those columns, or give the file as --unlabeled")
	}
	return c, nil
}

// ForTask returns a sentence that was read for UD with the labels of Dep or of POS. Those that it lacks are open.
func ForTask(task Task, sentence Sentence) Sentence {
	if task == Dep && sentence.Heads != nil {
		return sentence
	}
	if task == POS && sentence.Heads == nil && sentence.Morphology == nil {
		return sentence
	}
	sentence.Tags, sentence.Heads = slices.Repeat([]string{Open}, len(sentence.Words)), nil
	if task == Dep {
		sentence.Heads = slices.Repeat([]int{OpenHead}, len(sentence.Words))
	}
	for i, word := range sentence.Morphology {
		if task == POS && IsFilled(word.UPOS) {
			sentence.Tags[i] = word.UPOS
		}
	}
	return sentence
}

// morphologyChanges fills the columns that both the file and the predictions have, but for UPOS where that is the task.
func (c *Corpus) morphologyChanges(task Task, predictions []Prediction) (changes []format.Change) {
	if len(predictions) == 0 || predictions[0].Morphology == nil {
		return nil
	}
	for _, column := range tagging.MorphologyColumns {
		field, isThere := c.survey.Morphology[column]
		if values := predictions[0].Column(column); isThere && values != nil && (task != POS || column != tagging.UPOSColumn) {
			changes = append(changes, format.Change{Field: field, Values: values})
		}
	}
	return changes
}

// checkMorphology returns the first word whose cells can't be written.
func checkMorphology(words []string, morphology []Morphology) (word int, err error) {
	if morphology != nil && len(morphology) != len(words) {
		return 0, fmt.Errorf("predicted columns of %d words for %d", len(morphology), len(words))
	}
	for i, m := range morphology {
		if strings.ContainsAny(m.UPOS+m.XPOS+m.Features, "\t\r\n") || strings.ContainsAny(m.Lemma, "\t\r\n") && !strings.ContainsAny(words[i], "\t\r\n") {
			return i, fmt.Errorf("a predicted column of %.40q holds a tab or a line break; check the model's labels", words[i])
		}
	}
	return 0, nil
}
