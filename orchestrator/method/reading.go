package method

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/orchestrator/training"
)

// Readout is what a network made of some sentences. The part of a view that it lacks is nil.
type Readout struct {
	Target, Aggregated []corpus.Prediction
	// Trust is α [words, sources] by sentence.
	Trust [][]float32
}

// Read runs a network on sentences. With a name for the stage, it shows its progress.
func (s Spec) Read(ctx context.Context, n network.Network, sentences []corpus.Sentence, stage string) (Readout, error) {
	var reader *checkpoint.Checkpoint
	if n.Target != nil {
		reader = s.Encoder
	}
	examples := network.Examples(dataset.Words(sentences), reader)
	if n.Sources != nil {
		soft, err := s.softLabels(ctx, sentences)
		if err != nil {
			return Readout{}, err
		}
		for i := range examples {
			examples[i].Soft = soft[i]
		}
	}
	advance := func(int) {}
	if stage != "" {
		advance = s.Host.Stage(stage, len(sentences))
	}
	return s.predict(ctx, n, examples, advance)
}

func (s Spec) softLabels(ctx context.Context, sentences []corpus.Sentence) ([][]aggregation.SoftLabels, error) {
	return s.Sources.Label(ctx, source.Teaching, dataset.Words(sentences))
}

func (s Spec) predict(ctx context.Context, n network.Network, examples []network.Example, advance func(int)) (read Readout, err error) {
	var views []network.Part
	if n.Sources != nil {
		views = append(views, network.Aggregated)
		read.Aggregated, read.Trust = make([]corpus.Prediction, len(examples)), make([][]float32, len(examples))
	}
	if n.Target != nil {
		views = append(views, network.Target)
		read.Target = make([]corpus.Prediction, len(examples))
	}
	predictor, err := n.Predictor(ctx, s.Host.Runtime, task.NewDecoder(s.Task, s.Labels, s.Host.Decode), views...)
	if err != nil {
		return Readout{}, err
	}
	err = predictor.Predict(ctx, examples, func(i int, predicted network.Predicted) {
		if n.Sources != nil {
			read.Aggregated[i], read.Trust[i] = predicted.Views[network.Aggregated], slices.Clone(predicted.Trust)
		}
		if n.Target != nil {
			read.Target[i] = predicted.Views[network.Target]
		}
		advance(1)
	})
	return read, errors.Join(err, predictor.Close())
}

// Combine predicts with a fixed combiner over all the sources.
func (s Spec) Combine(ctx context.Context, level aggregation.Level, sentences []corpus.Sentence) ([]corpus.Prediction, error) {
	view := &aggregation.View{Task: s.Task, Labels: s.Labels, Level: level, Sources: s.Aligned}
	read, err := s.Read(ctx, network.Network{Head: s.Head(), Sources: view}, sentences, "")
	return read.Aggregated, err
}

// Alone returns each source's predictions, as an aggregated view of it alone gives them.
func (s Spec) Alone(ctx context.Context, sentences []corpus.Sentence) ([][]corpus.Prediction, error) {
	alone := make([][]corpus.Prediction, len(s.Sources))
	for k := range s.Sources {
		single := s
		single.Sources, single.Aligned = s.Sources[k:k+1], s.Aligned[k:k+1]
		predictions, err := single.Combine(ctx, aggregation.Uniform, sentences)
		if err != nil {
			return nil, err
		}
		alone[k] = predictions
	}
	return alone, nil
}

// Scores scores each view against the sentences that were read.
func (r Readout) Scores(task corpus.Task, gold []corpus.Sentence) (scores training.Scores) {
	if r.Target != nil {
		scores.Target = new(eval.ScoreSentences(task, gold, r.Target))
	}
	if r.Aggregated != nil {
		scores.Aggregated = new(eval.ScoreSentences(task, gold, r.Aggregated))
	}
	return scores
}

// MeanTrust returns the mean of α over the words, for one of that many sources.
func (r Readout) MeanTrust(k, sources int) float64 {
	sum, words := 0.0, 0
	for _, weights := range r.Trust {
		for word := range slices.Chunk(weights, sources) {
			sum, words = sum+float64(word[k]), words+1
		}
	}
	return sum / float64(words)
}

// readFast returns a target view's predictions in the precision that it trains in.
func (s Spec) readFast(ctx context.Context, n network.Network, sentences []corpus.Sentence, stage string) ([]corpus.Prediction, error) {
	read, err := s.Read(ctx, s.fast(n), sentences, stage)
	return read.Target, err
}

func (s Spec) fast(n network.Network) network.Network {
	target := *n.Target
	target.Precision = s.TrainedIn
	return network.Network{Head: s.Head(), Target: &target}
}
