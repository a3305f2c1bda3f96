// Package lesson finds the unlabelled sentences that a stage asks for, and their labels.
package lesson

import (
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// Lesson is a use of the unlabelled sentences, which it names by their indices.
type Lesson struct {
	// Gained has, for each learner, the sentences that a model has labelled.
	Gained [][]PseudoLabeled `json:"gained"`
	// Taught sentences have no labels, and the consensus is their loss.
	Taught []int `json:"taught,omitempty"`
	// Unseen are like those, but are kept back.
	Unseen []int `json:"unseen,omitempty"`
	// Epochs is set in a state of aa8ba1d, whose lessons had lengths of their own.
	Epochs int `json:"epochs,omitempty"`
}

// Sentences returns those of one learner.
func (l Lesson) Sentences(text []corpus.Sentence, learner int) (sentences []corpus.Sentence) {
	for i := 0; l.Gained != nil && i < len(l.Gained[learner]); i++ {
		gained := l.Gained[learner][i]
		sentences = append(sentences, corpus.Sentence{Words: text[gained.Sentence].Words, Tags: gained.Tags, Heads: gained.Heads})
	}
	return append(sentences, dataset.Pick(text, l.Taught)...)
}

// Finder finds the lessons of one run.
type Finder struct {
	inputs.Inputs
	Seed uint64
}

// Find runs the sources and the learners as a stage needs, and sets any weights that it fixes in the view.
// last is the lesson of the stage before.
func (f Finder) Find(ctx context.Context, stage recipe.Stage, learners []network.Network, view *aggregation.View, last Lesson) (Lesson, error) {
	if stage.Loss != nil && stage.Loss.BySimilarity {
		if err := f.weighBySimilarity(ctx, learners[0], view); err != nil {
			return Lesson{}, err
		}
	}
	switch text := stage.Text; text.Use {
	case recipe.Sampled:
		return Lesson{Taught: dataset.Indices(min(text.Count, len(f.Data.Unlabeled)))}, nil
	case recipe.Informative, recipe.Disputed:
		return f.informative(ctx, text, learners[stage.Learner])
	case recipe.SourcesLabel:
		said, err := f.Combine(ctx, text.Combiner, f.Data.Unlabeled)
		return Lesson{Gained: [][]PseudoLabeled{pseudoLabels(said)}}, err
	case recipe.EachSourceLabels:
		said, err := f.Alone(ctx, f.Data.Unlabeled)
		return Lesson{Gained: [][]PseudoLabeled{pseudoLabels(said...)}}, err
	case recipe.SurestLabels, recipe.AgreedLabels:
		return f.relabel(ctx, text, learners)
	case recipe.SameAsBefore:
		return last, nil
	default:
		return Lesson{}, nil
	}
}

// Expect runs no model. It returns sentences like those of the lesson, and those that the sources and the learners read to find it.
func (f Finder) Expect(text recipe.Text, learners int) (sentences, sourcesRead, learnersRead []corpus.Sentence) {
	sentences = dataset.Pick(f.Data.Unlabeled, f.Data.Drawn(text.Count, f.Seed))
	if len(sentences) > 0 && (text.Use == recipe.Informative || text.Use == recipe.Disputed) {
		// Any of the pool may be taught, and its longest sentence sets the peak of memory.
		pool := dataset.Pick(f.Data.Unlabeled, f.Data.Drawn(poolFactor*text.Count, f.Seed))
		if longest := dataset.Longest(pool); len(longest.Words) > len(dataset.Longest(sentences).Words) {
			sentences[0] = longest
		}
	}
	for i := 0; i < len(sentences) && !text.Use.IsTaught(); i++ {
		sentences[i].Tags = sentences[i].Words // which stand in for the labels
	}
	switch text.Use {
	case recipe.Disputed:
		learnersRead = sentences
	case recipe.SourcesLabel:
		sourcesRead = sentences
	case recipe.EachSourceLabels:
		sourcesRead, sentences = sentences, slices.Repeat(sentences, len(f.Sources))
	case recipe.SurestLabels, recipe.AgreedLabels:
		learnersRead = slices.Repeat(f.Data.Unlabeled, learners)
	default:
	}
	return sentences, sourcesRead, learnersRead
}
