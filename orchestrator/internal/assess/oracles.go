package assess

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// Oracle combines the sources' predictions, by source and then by sentence, with the gold labels in sight.
func Oracle(ctx context.Context, r infer.Runner, method recipe.Name, gold []corpus.Sentence, sources [][]corpus.Prediction) ([]corpus.Prediction, error) {
	if method == recipe.DirectBest {
		return bestSource(r.Task, gold, sources), nil
	}
	mean, err := r.Combine(ctx, aggregation.Uniform, gold)
	if err != nil {
		return nil, err
	}
	return anyRight(r.Task, gold, sources, mean), nil
}

func bestSource(task corpus.Task, gold []corpus.Sentence, sources [][]corpus.Prediction) []corpus.Prediction {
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
