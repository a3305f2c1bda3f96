package method

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/cover"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// entityDoubt is what being in an entity adds to a word's doubt, since those words are few and decide the score.
const entityDoubt = 0.3

// Select returns the indices of the count unlabelled sentences that are most worth labelling and
// hold no more than that many words, with the best labels that can be had for them.
func (s Spec) Select(ctx context.Context, count, words int) ([]int, []corpus.Prediction, error) {
	model, err := s.bestSoFar(ctx)
	if err != nil {
		return nil, nil, err
	}
	sentences := slices.Concat(s.Data.Unlabeled, s.Data.Labeled)
	said, read, err := s.readForSelection(ctx, model, sentences)
	if err != nil {
		return nil, nil, err
	}
	for i, prediction := range said {
		read[i].Doubts = make([]float32, len(prediction.Tags))
		if i < len(s.Data.Unlabeled) {
			read[i].Doubts = s.doubts(prediction)
		}
	}
	table, err := cover.NewTable(ctx, s.Task, read, s.TrainedIn, s.Host.Runtime)
	if err != nil {
		return nil, nil, err
	}
	chosen := table.Choose(count, words, len(s.Data.Labeled))
	if model.Target != nil && len(s.Data.Labeled) > 0 {
		return chosen, pick(said, chosen), nil
	}
	// Before any training the sources' mean is better than their soup.
	filled, err := s.Combine(ctx, aggregation.Uniform, pick(sentences, chosen))
	return chosen, filled, err
}

// bestSoFar is the start, with what the labelled sentences teach it. It has no view if the start is a bare encoder, which knows nothing.
func (s Spec) bestSoFar(ctx context.Context) (network.Network, error) {
	if len(s.Members) == 0 {
		return network.Network{}, nil
	}
	s.Data.Unlabeled = nil // teaching is left to the transfer
	trial, err := s.Course("").Trial(ctx)
	if err != nil || len(s.Data.Labeled) == 0 {
		return trial.Base, err
	}
	return trial.Fit(ctx, "training", s.Data.Labeled, s.Settings.MultiView.RefineSteps/2, 1)
}

// readForSelection runs one model over the text. Without one it takes the sources' mean, and the states of the widest.
func (s Spec) readForSelection(ctx context.Context, model network.Network, sentences []corpus.Sentence) ([]corpus.Prediction, []cover.Sentence, error) {
	read := make([]cover.Sentence, len(sentences))
	if model.Target == nil {
		widest := slices.MaxFunc(indices(len(s.Aligned)), func(a, b int) int { return s.Aligned[a].Hidden - s.Aligned[b].Hidden })
		soft, err := s.softLabels(ctx, sentences)
		if err != nil {
			return nil, nil, err
		}
		for i := range read {
			read[i].States = soft[i][widest].States[s.Aligned[widest].Hidden:]
		}
		said, err := s.Combine(ctx, aggregation.Uniform, sentences)
		return said, read, err
	}
	predictor, err := s.fast(model).Predictor(ctx, s.Host.Runtime, task.NewDecoder(s.Task, s.Labels, s.Host.Decode), network.Target, network.WordStates)
	if err != nil {
		return nil, nil, err
	}
	said, advance := make([]corpus.Prediction, len(sentences)), s.Host.Stage("reading", len(sentences))
	err = predictor.Predict(ctx, network.Examples(dataset.Words(sentences), s.Encoder), func(i int, predicted network.Predicted) {
		said[i], read[i].States = predicted.Views[network.Target], graphs.Halve(predicted.States)
		advance(1)
	})
	return said, read, errors.Join(err, predictor.Close())
}

func (s Spec) doubts(prediction corpus.Prediction) []float32 {
	doubts := make([]float32, len(prediction.Tags))
	for word, confidence := range prediction.Confidences {
		doubts[word] = 1 - confidence
		if s.Task == corpus.NER && prediction.Tags[word] == labels.Outside {
			doubts[word] += entityDoubt * (1 - confidence)
		} else if s.Task == corpus.NER {
			doubts[word] += entityDoubt * confidence
		}
	}
	return doubts
}
