package orchestrator

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
)

// pseudoLabeled is one of the unlabelled sentences, with labels that a model gave it.
type pseudoLabeled struct {
	Sentence int      `json:"sentence"`
	Tags     []string `json:"tags"`
	Heads    []int    `json:"heads,omitempty"`
}

func pseudoLabel(index int, predictions []corpus.Prediction) pseudoLabeled {
	return pseudoLabeled{index, predictions[index].Tags, predictions[index].Heads}
}

// combine predicts with a fixed combiner over the sources from first up to end.
func (r *transferRun) combine(ctx context.Context, level aggregation.Level, first, end int, sentences []*sentence) ([]corpus.Prediction, error) {
	view := &aggregation.View{Task: r.Task, Labels: r.labels, Level: level}
	for _, source := range r.sources[first:end] {
		view.Sources = append(view.Sources, source.Source)
	}
	own := make([]*sentence, len(sentences))
	for i, s := range sentences {
		own[i] = &sentence{s.Sentence, s.soft[first:end]}
	}
	read, err := r.readOut(ctx, network.Network{Head: r.network.Head, Sources: view}, own, func(int) {})
	return read.predictions[network.Aggregated], err
}

// teach labels all the unlabelled sentences with the method's teacher, or once with each source.
func (r *transferRun) teach(ctx context.Context) (labeled []pseudoLabeled, err error) {
	recipe, together := recipes[r.Method], len(r.sources)
	if recipe.apart {
		together = 1
	}
	for first := 0; first < len(r.sources); first += together {
		predictions, err := r.combine(ctx, recipe.teacher, first, first+together, r.data.unlabeled)
		if err != nil {
			return nil, err
		}
		for index := range predictions {
			labeled = append(labeled, pseudoLabel(index, predictions))
		}
	}
	return labeled, nil
}

// bootstrap returns, for each learner, the sentences that it gains in a round.
func (r *transferRun) bootstrap(ctx context.Context, learners []*encoder.Encoder, round int) ([][]pseudoLabeled, error) {
	said := make([][]corpus.Prediction, len(learners))
	advance := r.stage("labelling", len(learners)*len(r.data.unlabeled))
	for m, learner := range learners {
		read, err := r.readOut(ctx, network.Network{Head: r.network.Head, Target: learner}, r.data.unlabeled, advance)
		if err != nil {
			return nil, err
		}
		said[m] = read.predictions[network.Target]
	}
	if len(learners) == 1 {
		return [][]pseudoLabeled{mostConfident(said[0], r.confidentIn(round))}, nil
	}
	return [][]pseudoLabeled{agreedBy(said[1], said[2]), agreedBy(said[0], said[2]), agreedBy(said[0], said[1])}, nil
}

// confidentIn is how many sentences self-training takes in a round. The least confident part is never used.
func (r *transferRun) confidentIn(round int) int {
	return len(r.data.unlabeled) * round / (r.Rounds + 1)
}

// mostConfident ranks sentences by their words' mean confidence.
func mostConfident(predictions []corpus.Prediction, count int) []pseudoLabeled {
	ranked, means := make([]pseudoLabeled, len(predictions)), make([]float32, len(predictions))
	for index, prediction := range predictions {
		ranked[index] = pseudoLabel(index, predictions)
		for _, confidence := range prediction.Confidences {
			means[index] += confidence / float32(len(prediction.Confidences))
		}
	}
	slices.SortStableFunc(ranked, func(a, b pseudoLabeled) int { return cmp.Compare(means[b.Sentence], means[a.Sentence]) })
	return ranked[:count]
}

// agreedBy returns the sentences on whose every word two models agree.
func agreedBy(a, b []corpus.Prediction) (agreed []pseudoLabeled) {
	for index := range a {
		if slices.Equal(a[index].Tags, b[index].Tags) && slices.Equal(a[index].Heads, b[index].Heads) {
			agreed = append(agreed, pseudoLabel(index, a))
		}
	}
	return agreed
}
