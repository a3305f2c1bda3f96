// Package infer is the one way from a model and sentences to predictions.
package infer

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/source"
)

// Runner is what all the models of a job have in common.
type Runner struct {
	Host    host.Host
	Task    corpus.Task
	Labels  []string
	Sources source.Set
	// Aligned describes each source in the target's labels.
	Aligned []aggregation.Source
	// Taggers teach UPOS to a parser that has a head for it.
	Taggers *Runner
}

// Reader is a network that is open. It is safe for concurrent use.
type Reader struct {
	*network.Predictor
	runner  Runner
	network network.Network // without its weights
}

// Open prepares those parts of a network: Target, Aggregated or both, and perhaps WordStates.
func (r Runner) Open(ctx context.Context, n network.Network, parts ...network.Part) (Reader, error) {
	n.Taggers = nil
	predictor, err := n.Predictor(ctx, r.Host.Runtime, task.NewDecoder(r.Task, r.Labels, r.Host.Decode), parts...)
	n.Target, n.Imported = nil, nil
	return Reader{predictor, r, n}, err
}

// Read calls use with each sentence's index and outcome, in no particular order. It decodes around any labels that they have.
func (r Reader) Read(ctx context.Context, sentences []corpus.Sentence, use func(int, network.Predicted)) error {
	examples, err := r.runner.Examples(ctx, r.network, sentences)
	if err != nil {
		return err
	}
	return r.Predict(ctx, examples, use)
}

// Examples gives each sentence its pieces, any gold labels, and soft labels if the network reads them.
func (r Runner) Examples(ctx context.Context, n network.Network, sentences []corpus.Sentence) ([]network.Example, error) {
	if n.Sources == nil {
		r.Sources = nil
	}
	if n.Taggers != nil {
		r.Sources = slices.Concat(r.Sources, r.Taggers.Sources)
	}
	soft, err := r.Sources.Label(ctx, dataset.Words(sentences))
	if err != nil {
		return nil, err
	}
	examples := network.Examples(dataset.Words(sentences), n.Encoder)
	for i, sentence := range sentences {
		examples[i].Soft, examples[i].Gold = soft[i], network.GoldOf(sentence, r.Labels, n.Scheme)
	}
	return examples, nil
}

// Readout is what a network made of some sentences. The part of a view that it lacks is nil.
type Readout struct {
	Target, Aggregated []corpus.Prediction
	// Trust is α [words, sources] by sentence.
	Trust [][]float32
}

// Read runs each view of a network on the words of some sentences. With a name for the stage, it shows its progress.
func (r Runner) Read(ctx context.Context, n network.Network, sentences []corpus.Sentence, stage string) (read Readout, err error) {
	var views []network.Part
	if n.Sources != nil {
		views = append(views, network.Aggregated)
		read.Aggregated, read.Trust = make([]corpus.Prediction, len(sentences)), make([][]float32, len(sentences))
	}
	if n.Target != nil {
		views = append(views, network.Target)
		read.Target = make([]corpus.Prediction, len(sentences))
	}
	reader, err := r.Open(ctx, n, views...)
	if err != nil {
		return Readout{}, err
	}
	advance := func(int) {}
	if stage != "" {
		advance = r.Host.Stage(stage, len(sentences))
	}
	err = reader.Read(ctx, dataset.Unlabeled(sentences), func(i int, predicted network.Predicted) {
		if n.Sources != nil {
			read.Aggregated[i], read.Trust[i] = predicted.Views[network.Aggregated], slices.Clone(predicted.Trust)
		}
		if n.Target != nil {
			read.Target[i] = predicted.Views[network.Target]
		}
		advance(1)
	})
	return read, errors.Join(err, reader.Close())
}

// View returns an aggregated view of all the sources, without weights.
func (r Runner) View(level aggregation.Level) *aggregation.View {
	return &aggregation.View{Task: r.Task, Labels: r.Labels, Level: level, Sources: r.Aligned}
}

// Combine predicts with a fixed combiner over all the sources.
func (r Runner) Combine(ctx context.Context, level aggregation.Level, sentences []corpus.Sentence) ([]corpus.Prediction, error) {
	read, err := r.Read(ctx, network.Network{Heads: task.HeadsFor(r.Task), Sources: r.View(level)}, sentences, "")
	return read.Aggregated, err
}

// Alone returns each source's predictions, as an aggregated view of it alone gives them.
func (r Runner) Alone(ctx context.Context, sentences []corpus.Sentence) (alone [][]corpus.Prediction, err error) {
	for k := range r.Sources {
		single := r
		single.Sources, single.Aligned = r.Sources[k:k+1], r.Aligned[k:k+1]
		said, err := single.Combine(ctx, aggregation.Uniform, sentences)
		if err != nil {
			return nil, err
		}
		alone = append(alone, said)
	}
	return alone, nil
}

// Scores has nil for a view that the network lacks.
type Scores struct {
	Aggregated *eval.Scores `json:"aggregated,omitempty"`
	Target     *eval.Scores `json:"target,omitempty"`
	// Columns are the target view's further ones.
	Columns *eval.Columns `json:"columns,omitempty"`
}

// Scores scores each view against the sentences that were read.
func (r Readout) Scores(task corpus.Task, gold []corpus.Sentence) (scores Scores) {
	if r.Target != nil {
		scores.Target, scores.Columns = new(eval.ScoreSentences(task, gold, r.Target)), eval.ScoreColumns(gold, r.Target)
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
