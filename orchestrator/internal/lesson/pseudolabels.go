package lesson

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// PseudoLabeled is one of the unlabelled sentences, with labels that a model gave it.
type PseudoLabeled struct {
	Sentence int      `json:"sentence"`
	Tags     []string `json:"tags"`
	Heads    []int    `json:"heads,omitempty"`
}

// pseudoLabels takes, for each teacher, a prediction for each unlabelled sentence.
func pseudoLabels(teachers ...[]corpus.Prediction) (labeled []PseudoLabeled) {
	for _, predictions := range teachers {
		for index, prediction := range predictions {
			labeled = append(labeled, PseudoLabeled{index, prediction.Tags, prediction.Heads})
		}
	}
	return labeled
}

// relabel has the learners label the text: one for itself, or three for each other.
func (f Finder) relabel(ctx context.Context, text recipe.Text, learners []network.Network) (Lesson, error) {
	var said [][]corpus.Prediction
	for _, learner := range learners {
		read, err := f.Read(ctx, learner, f.Data.Unlabeled, "labelling")
		if err != nil {
			return Lesson{}, err
		}
		said = append(said, read.Target)
	}
	if text.Use == recipe.SurestLabels {
		return Lesson{Gained: [][]PseudoLabeled{mostConfident(said[0], text.Count)}}, nil
	}
	return Lesson{Gained: [][]PseudoLabeled{agreedBy(said[1], said[2]), agreedBy(said[0], said[2]), agreedBy(said[0], said[1])}}, nil
}

// mostConfident ranks sentences by their words' mean confidence.
func mostConfident(predictions []corpus.Prediction, count int) []PseudoLabeled {
	ranked, means := pseudoLabels(predictions), make([]float32, len(predictions))
	for index, prediction := range predictions {
		for _, confidence := range prediction.Confidences {
			means[index] += confidence / float32(len(prediction.Confidences))
		}
	}
	slices.SortStableFunc(ranked, func(a, b PseudoLabeled) int { return cmp.Compare(means[b.Sentence], means[a.Sentence]) })
	return ranked[:count]
}

// agreedBy returns the sentences on whose every word two models agree.
func agreedBy(a, b []corpus.Prediction) []PseudoLabeled {
	return slices.DeleteFunc(pseudoLabels(a), func(first PseudoLabeled) bool {
		return !agree(a[first.Sentence], b[first.Sentence])
	})
}
