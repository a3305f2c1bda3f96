package method

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

func init() {
	methods["dt-best"] = Method{Sources: Required, Labeled: Optional, Oracle: bestSource}
	methods["dt-gold"] = Method{Sources: Required, Labeled: Optional, Oracle: anyRight}
}

// Oracle combines predictions, by source and then by sentence, with the gold labels in sight.
type Oracle func(task corpus.Task, gold []corpus.Sentence, sources [][]corpus.Prediction, mean []corpus.Prediction) []corpus.Prediction

func bestSource(task corpus.Task, gold []corpus.Sentence, sources [][]corpus.Prediction, _ []corpus.Prediction) []corpus.Prediction {
	return slices.MaxFunc(sources, func(a, b []corpus.Prediction) int {
		return cmp.Compare(eval.ScoreSentences(task, gold, a).Headline(), eval.ScoreSentences(task, gold, b).Headline())
	})
}

// anyRight gives a word the answer of a source that is right, or for a parser has at least the right head.
// Where there is none it keeps the mean's.
func anyRight(task corpus.Task, gold []corpus.Sentence, sources [][]corpus.Prediction, mean []corpus.Prediction) []corpus.Prediction {
	merit := func(p corpus.Prediction, s corpus.Sentence, word int) int {
		switch {
		case task != corpus.Dep && p.Tags[word] == s.Tags[word]:
			return 2
		case task != corpus.Dep || p.Heads[word] != s.Heads[word]:
			return 0
		case corpus.BaseRelation(p.Tags[word]) == corpus.BaseRelation(s.Tags[word]):
			return 2
		}
		return 1
	}
	chosen := make([]corpus.Prediction, len(gold))
	for i, s := range gold {
		best := corpus.Prediction{Tags: slices.Clone(mean[i].Tags), Heads: slices.Clone(mean[i].Heads)}
		for _, source := range sources {
			for word := range s.Words {
				if merit(source[i], s, word) <= merit(best, s, word) {
					continue
				}
				best.Tags[word] = source[i].Tags[word]
				if task == corpus.Dep {
					best.Heads[word] = source[i].Heads[word]
				}
			}
		}
		chosen[i] = best
	}
	return chosen
}
