package selection

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/training"
)

// entityDoubt is what being in an entity adds to a word's doubt, since those words are few and decide the score.
const entityDoubt = 0.3

// Stages are those that come before the choice. A few steps on the labelled sentences are enough to show what is still unknown.
func Stages(c training.Course) []recipe.Stage {
	if len(c.Data.Labeled) == 0 || !c.Student.Kind.IsTrained() {
		return nil
	}
	return []recipe.Stage{{Steps: 30}}
}

// Choose returns the indices of the count unlabelled sentences that are most worth labelling and
// hold no more than that many words, with the best labels that can be had for them. The course has those stages.
func Choose(ctx context.Context, c training.Course, count, words int) ([]int, []corpus.Prediction, error) {
	model, err := bestSoFar(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	sentences := slices.Concat(c.Data.Unlabeled, c.Data.Labeled)
	said, read, err := readText(ctx, c, model, sentences)
	if err != nil {
		return nil, nil, err
	}
	for i, prediction := range said {
		read[i].Doubts = make([]float32, len(prediction.Tags))
		if i < len(c.Data.Unlabeled) {
			read[i].Doubts = doubts(c.Task, prediction)
		}
	}
	table, err := NewTable(ctx, c.Task, read, c.TrainedIn(c.Student.Encoder.Config), c.Host.Runtime)
	if err != nil {
		return nil, nil, err
	}
	chosen := table.Choose(count, words, len(c.Data.Labeled))
	if model.Target != nil && len(c.Data.Labeled) > 0 {
		return chosen, dataset.Pick(said, chosen), nil
	}
	// Before any training the sources' mean is better than their soup.
	filled, err := meanOfSources(ctx, c.Runner, dataset.Pick(sentences, chosen))
	return chosen, filled, err
}

// meanOfSources has UPOS too, if there are taggers beside parsers.
func meanOfSources(ctx context.Context, r infer.Runner, sentences []corpus.Sentence) ([]corpus.Prediction, error) {
	said, err := r.Combine(ctx, aggregation.Uniform, sentences)
	if err != nil || r.Taggers == nil || len(r.Taggers.Sources) == 0 {
		return said, err
	}
	tagged, err := r.Taggers.Combine(ctx, aggregation.Uniform, sentences)
	for i, prediction := range tagged {
		for _, tag := range prediction.Tags {
			said[i].Morphology = append(said[i].Morphology, corpus.Morphology{UPOS: tag})
		}
	}
	return said, err
}

// bestSoFar is the start, with what the labelled sentences teach it. It has no view if the start is a bare encoder, which knows nothing.
func bestSoFar(ctx context.Context, c training.Course) (network.Network, error) {
	if !c.Student.Kind.IsTrained() {
		return network.Network{}, nil
	}
	return c.Try(ctx, "learning from the labelled sentences", 0)
}

// readText runs one model over the text. Without one it takes the sources' mean, and the states of the widest.
func readText(ctx context.Context, c training.Course, model network.Network, sentences []corpus.Sentence) ([]corpus.Prediction, []Sentence, error) {
	read := make([]Sentence, len(sentences))
	if model.Target == nil {
		widest := slices.MaxFunc(dataset.Indices(len(c.Aligned)), func(a, b int) int { return c.Aligned[a].Hidden - c.Aligned[b].Hidden })
		soft, err := c.Sources.Label(ctx, dataset.Words(sentences))
		if err != nil {
			return nil, nil, err
		}
		for i := range read {
			read[i].States = soft[i][widest].States[c.Aligned[widest].Hidden:]
		}
		said, err := c.Combine(ctx, aggregation.Uniform, sentences)
		return said, read, err
	}
	reader, err := c.Open(ctx, c.Fast(model), network.Target, network.WordStates)
	if err != nil {
		return nil, nil, err
	}
	said, advance := make([]corpus.Prediction, len(sentences)), c.Host.Stage("reading", len(sentences))
	err = reader.Read(ctx, dataset.Unlabeled(sentences), func(i int, predicted network.Predicted) {
		said[i], read[i].States = predicted.Views[network.Target], graphs.Halve(predicted.States)
		advance(1)
	})
	return said, read, errors.Join(err, reader.Close())
}

func doubts(task corpus.Task, prediction corpus.Prediction) []float32 {
	doubts := make([]float32, len(prediction.Tags))
	for word, confidence := range prediction.Confidences {
		doubts[word] = 1 - confidence
		if task == corpus.NER && prediction.Tags[word] == labels.Outside {
			doubts[word] += entityDoubt * (1 - confidence)
		} else if task == corpus.NER {
			doubts[word] += entityDoubt * confidence
		}
	}
	return doubts
}
