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
}

// readout is what a network made of some sentences.
type readout struct {
	predictions map[network.Part][]corpus.Prediction
	// Both are nil without an aggregated view.
	trust     [][]float32 // α [words, sources] by sentence
	meanTrust []float64
}

// score fills in the final table, and writes the report from the same predictions.
func (r *transferRun) score(ctx context.Context) (err error) {
	var sentences []*sentence
	r.result.ScoredOn, sentences = r.data.scored()
	var read readout
	if len(sentences) > 0 {
		read, err = r.readOut(ctx, r.network, sentences, r.stage("scoring", len(sentences)))
	} else if r.network.Sources != nil && r.network.Target != nil {
		trained := slices.Concat(r.data.unlabeled, r.data.labeled)
		read, err = r.readOut(ctx, r.network, trained[:min(trustSample, len(trained))], func(int) {})
	}
	if err != nil {
		return err
	}
	if len(sentences) > 0 {
		views := read.scores(r.Task, sentences)
		r.result.Target, r.result.Aggregated = views.target, views.aggregated
	}
	alone := make([][]corpus.Prediction, len(r.sources))
	for k, source := range r.sources {
		row := SourceResult{Name: source.checkpoint.Name}
		if alone[k], row.Scores, err = r.trySource(ctx, k, sentences); err != nil {
			return err
		}
		if read.meanTrust != nil {
			row.Weight = &read.meanTrust[k]
		}
		r.result.Sources = append(r.result.Sources, row)
	}
	return r.writeReport(read, alone)
}

// trySource scores a source as an aggregated view of it alone.
func (r *transferRun) trySource(ctx context.Context, k int, sentences []*sentence) ([]corpus.Prediction, *eval.Scores, error) {
	if len(sentences) == 0 {
		return nil, nil, nil
	}
	predictions, err := r.combine(ctx, aggregation.Uniform, k, k+1, sentences)
	if err != nil {
		return nil, nil, err
	}
	return predictions, new(scorePredictions(r.Task, sentences, predictions)), nil
}

func (r *transferRun) scoreViews(ctx context.Context, sentences []*sentence, advance func(int)) (viewScores, error) {
	read, err := r.readOut(ctx, r.network, sentences, advance)
	if err != nil {
		return viewScores{}, err
	}
	return read.scores(r.Task, sentences), nil
}

func (read readout) scores(task corpus.Task, gold []*sentence) viewScores {
	scores := map[network.Part]*eval.Scores{}
	for view, predicted := range read.predictions {
		scores[view] = new(scorePredictions(task, gold, predicted))
	}
	return viewScores{scores[network.Target], scores[network.Aggregated]}
}

func (r *transferRun) readOut(ctx context.Context, n network.Network, sentences []*sentence, advance func(int)) (readout, error) {
	read := readout{predictions: map[network.Part][]corpus.Prediction{}}
	var reader *checkpoint.Checkpoint
	if n.Target != nil {
		read.predictions[network.Target], reader = make([]corpus.Prediction, len(sentences)), r.encoder
	}
	if n.Sources != nil {
		read.predictions[network.Aggregated], read.trust = make([]corpus.Prediction, len(sentences)), make([][]float32, len(sentences))
	}
	predictor, err := n.Predictor(ctx, r.runtime(), task.NewDecoder(r.Task, r.labels, r.Decode), slices.Sorted(maps.Keys(read.predictions))...)
	if err != nil {
		return readout{}, err
	}
	err = predictor.Predict(ctx, examplesOf(sentences, reader), func(i int, predicted network.Predicted) {
		for view, prediction := range predicted.Views {
			read.predictions[view][i] = prediction
		}
		if n.Sources != nil {
			read.trust[i] = slices.Clone(predicted.Trust)
		}
		advance(1)
	})
	if n.Sources != nil {
		read.meanTrust = meanBySource(read.trust, len(n.Sources.Sources))
	}
	return read, errors.Join(err, predictor.Close())
}

func meanBySource(trust [][]float32, sources int) []float64 {
	means, words := make([]float64, sources), 0
	for _, weights := range trust {
		for at, weight := range weights {
			means[at%sources] += float64(weight)
		}
		words += len(weights) / sources
	}
	for k := range means {
		means[k] /= float64(words)
	}
	return means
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
