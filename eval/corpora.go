package eval

import (
	"fmt"

	"github.com/polyview/polyview/corpus"
)

// NewTest takes a labelled corpus. With strict, which is for NER, its tags count as the file has them.
func NewTest(task corpus.Task, gold *corpus.Corpus, strict bool) (Test, error) {
	t := Test{Task: task, Strict: strict && task == corpus.NER}
	labeled, err := t.labelsOf(gold)
	for i, labels := range labeled {
		sentence := gold.Sentences[i]
		sentence.Tags = labels.Tags
		t.Gold = append(t.Gold, sentence)
	}
	return t, err
}

// Compare scores two labelled corpora, which must have the same text. Where they split it differently, it aligns their words.
func Compare(task corpus.Task, gold, predicted *corpus.Corpus, strict bool) (Scores, error) {
	g := Gold{Task: task, Corpus: gold, Strict: strict}
	system, err := g.Match(predicted, task)
	if err != nil {
		return Scores{}, err
	}
	t, predictions, err := g.Test(system)
	if err != nil {
		return Scores{}, err
	}
	scores := t.Score(predictions[0])
	scores.Metrics = system.Metrics
	return scores, nil
}

// Predictions returns the labels of a corpus that has the words of the test's own.
func (t Test) Predictions(gold, predicted *corpus.Corpus) ([]corpus.Prediction, error) {
	if err := corpus.SameWords(gold, predicted); err != nil {
		return nil, err
	}
	return t.labelsOf(predicted)
}

// labelsOf refuses a corpus that can't be scored.
func (t Test) labelsOf(c *corpus.Corpus) (labeled []corpus.Prediction, _ error) {
	all := c.Tags()
	if t.Strict {
		all = c.WrittenTags()
	}
	for i, tags := range all {
		words, heads := len(c.Sentences[i].Words), c.Sentences[i].Heads
		if len(tags) != words {
			return nil, fmt.Errorf("%s: %d tags for %d words; only labelled sentences can be scored", c.Place(i, 0), len(tags), words)
		}
		if t.Task == corpus.Dep && len(heads) != words {
			return nil, fmt.Errorf("%s: %d heads for %d words; only parsed sentences can be scored", c.Place(i, 0), len(heads), words)
		}
		for j, tag := range tags {
			if prefix, _ := corpus.SplitTag(tag); t.Strict && prefix != 'B' && prefix != 'I' && prefix != 'O' {
				return nil, fmt.Errorf("%s: %q is not an IOB2 tag; score this file without --strict", c.Place(i, j), tag)
			}
		}
		labeled = append(labeled, corpus.Prediction{Tags: tags, Heads: heads})
	}
	return labeled, nil
}
