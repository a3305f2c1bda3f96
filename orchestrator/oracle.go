package orchestrator

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
)

// oracle combines predictions, by source and then by sentence, with the gold labels in sight.
type oracle func(task corpus.Task, gold []*sentence, sources [][]corpus.Prediction, mean []corpus.Prediction) []corpus.Prediction

func bestSource(task corpus.Task, gold []*sentence, sources [][]corpus.Prediction, _ []corpus.Prediction) []corpus.Prediction {
	return slices.MaxFunc(sources, func(a, b []corpus.Prediction) int {
		return cmp.Compare(scorePredictions(task, gold, a).Headline(), scorePredictions(task, gold, b).Headline())
	})
}

// anyRight gives a word the answer of a source that is right, or for a parser has at least the right head.
// Where there is none it keeps the mean's.
func anyRight(task corpus.Task, gold []*sentence, sources [][]corpus.Prediction, mean []corpus.Prediction) []corpus.Prediction {
	merit := func(p corpus.Prediction, s *sentence, word int) int {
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
				if best.Tags[word] = source[i].Tags[word]; task == corpus.Dep {
					best.Heads[word] = source[i].Heads[word]
				}
			}
		}
		chosen[i] = best
	}
	return chosen
}

func (r *transferRun) scoreOracle(ctx context.Context) error {
	test := r.data.test
	mean, err := r.combine(ctx, aggregation.Uniform, 0, len(r.sources), test)
	if err != nil {
		return err
	}
	alone := make([][]corpus.Prediction, len(r.sources))
	for k, source := range r.sources {
		row := SourceResult{Name: source.checkpoint.Name}
		if alone[k], row.Scores, err = r.trySource(ctx, k, test); err != nil {
			return err
		}
		r.result.Sources = append(r.result.Sources, row)
	}
	r.result.ScoredOn, r.result.Aggregated = "test", new(scorePredictions(r.Task, test, recipes[r.Method].oracle(r.Task, test, alone, mean)))
	return nil
}
