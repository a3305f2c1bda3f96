package eval

import (
	"fmt"

	"github.com/polyview/polyview/corpus"
)

// ScoreTrees returns UAS and LAS as the CoNLL 2018 scorer counts them: with
// punctuation, and without subtypes. It panics unless both sides have a head
// and a relation for each word.
func ScoreTrees(gold []corpus.Sentence, predicted []corpus.Prediction) Scores {
	if len(gold) != len(predicted) {
		panic("eval: gold and predicted trees differ in number")
	}
	scores := Scores{Task: corpus.Dep, Sentences: len(gold)}
	attached, labeled := 0, 0
	for i, want := range gold {
		got, words := predicted[i], len(want.Words)
		if len(want.Heads) != words || len(want.Tags) != words || len(got.Heads) != words || len(got.Tags) != words {
			panic("eval: a tree lacks a head and a relation for each word")
		}
		scores.Words += words
		for j, head := range want.Heads {
			if head != got.Heads[j] {
				continue
			}
			attached++
			if corpus.BaseRelation(want.Tags[j]) == corpus.BaseRelation(got.Tags[j]) {
				labeled++
			}
		}
	}
	scores.UAS, scores.LAS = percent(attached, scores.Words), percent(labeled, scores.Words)
	return scores
}

func compareTrees(gold, predicted *corpus.Corpus) (Scores, error) {
	for _, c := range []*corpus.Corpus{gold, predicted} {
		for i, sentence := range c.Sentences {
			if len(sentence.Heads) != len(sentence.Words) {
				return Scores{}, fmt.Errorf("%s: %d heads for %d words; only parsed sentences can be scored", c.Place(i, 0), len(sentence.Heads), len(sentence.Words))
			}
		}
	}
	trees := make([]corpus.Prediction, len(predicted.Sentences))
	for i, sentence := range predicted.Sentences {
		trees[i] = corpus.Prediction{Tags: sentence.Tags, Heads: sentence.Heads}
	}
	return ScoreTrees(gold.Sentences, trees), nil
}
