package orchestrator

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
)

// trustSample is how many training sentences give the mean weights when nothing is scored.
const trustSample = 300

// viewScores holds nil for a view that the network lacks.
type viewScores struct {
	target, aggregated *eval.Scores
	trust              []float64 // each source's mean α over the words
}

// score fills in the final table.
func (r *transferRun) score(ctx context.Context) (err error) {
	var sentences []*sentence
	r.result.ScoredOn, sentences = r.data.scored()
	var views viewScores
	if len(sentences) > 0 {
		views, err = r.scoreViews(ctx, sentences, r.stage("scoring", "sentences", len(sentences)))
	} else if r.network.Sources != nil && r.network.Target != nil {
		trained := slices.Concat(r.data.unlabeled, r.data.labeled)
		_, views.trust, err = r.predictViews(ctx, r.network, trained[:min(trustSample, len(trained))], func(int) {})
	}
	if err != nil {
		return err
	}
	r.result.Target, r.result.Aggregated = views.target, views.aggregated
	for k, source := range r.sources {
		row := SourceResult{Name: source.checkpoint.Name}
		if row.Scores, err = r.scoreSource(ctx, k, sentences); err != nil {
			return err
		}
		if views.trust != nil {
			row.Weight = &views.trust[k]
		}
		r.result.Sources = append(r.result.Sources, row)
	}
	return nil
}

// scoreSource scores a source as an aggregated view of it alone.
func (r *transferRun) scoreSource(ctx context.Context, k int, sentences []*sentence) (*eval.Scores, error) {
	if len(sentences) == 0 {
		return nil, nil
	}
	own := make([]*sentence, len(sentences))
	for i, s := range sentences {
		own[i] = &sentence{s.Sentence, s.soft[k : k+1]}
	}
	alone := &aggregation.View{Task: r.Task, Labels: r.labels, Level: aggregation.Uniform, Sources: []aggregation.Source{r.sources[k].Source}}
	predictions, _, err := r.predictViews(ctx, network.Network{Head: r.network.Head, Sources: alone}, own, func(int) {})
	if err != nil {
		return nil, err
	}
	return new(scorePredictions(r.Task, sentences, predictions[network.Aggregated])), nil
}

func (r *transferRun) scoreViews(ctx context.Context, sentences []*sentence, advance func(int)) (viewScores, error) {
	predictions, trust, err := r.predictViews(ctx, r.network, sentences, advance)
	if err != nil {
		return viewScores{}, err
	}
	scores := map[network.Part]*eval.Scores{}
	for view, predicted := range predictions {
		scores[view] = new(scorePredictions(r.Task, sentences, predicted))
	}
	return viewScores{scores[network.Target], scores[network.Aggregated], trust}, nil
}

// predictViews returns the predictions of each view that n has, and the sources' mean weights.
func (r *transferRun) predictViews(ctx context.Context, n network.Network, sentences []*sentence, advance func(int)) (predictions map[network.Part][]corpus.Prediction, trust []float64, err error) {
	predictions = map[network.Part][]corpus.Prediction{}
	var reader *checkpoint.Checkpoint
	if n.Target != nil {
		predictions[network.Target], reader = make([]corpus.Prediction, len(sentences)), r.encoder
	}
	if n.Sources != nil {
		predictions[network.Aggregated], trust = make([]corpus.Prediction, len(sentences)), make([]float64, len(n.Sources.Sources))
	}
	predictor, err := n.Predictor(ctx, r.runtime(), task.NewDecoder(r.Task, r.labels, r.Decode), slices.Sorted(maps.Keys(predictions))...)
	if err != nil {
		return nil, nil, err
	}
	words := 0
	err = predictor.Predict(ctx, examplesOf(sentences, reader), func(i int, predicted network.Predicted) {
		for view, prediction := range predicted.Views {
			predictions[view][i] = prediction
		}
		for at, weight := range predicted.Trust {
			trust[at%len(trust)] += float64(weight)
		}
		words += len(sentences[i].Words)
		advance(1)
	})
	for k := range trust {
		trust[k] /= float64(words)
	}
	return predictions, trust, errors.Join(err, predictor.Close())
}

func scorePredictions(task corpus.Task, gold []*sentence, predictions []corpus.Prediction) eval.Scores {
	if task != corpus.Dep {
		return eval.Score(task, tagsOf(gold), predictedTags(predictions))
	}
	trees := make([]corpus.Sentence, len(gold))
	for i, s := range gold {
		trees[i] = s.Sentence
	}
	return eval.ScoreTrees(trees, predictions)
}

func predictedTags(predictions []corpus.Prediction) [][]string {
	tags := make([][]string, len(predictions))
	for i, prediction := range predictions {
		tags[i] = prediction.Tags
	}
	return tags
}
