// Package training is the one training loop. It runs a method's stages, saves and resumes them, and prices them.
// It knows no method by name.
package training

import (
	"cmp"
	"context"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
)

// Stage is one training of one model, with an optimizer of its own. If it has more to learn from
// than the labelled sentences, the refining steps end it.
type Stage struct {
	// Name tells it from the others in messages.
	Name string
	// Learner numbers its model, for a method that trains several. The last stage's is the result.
	Learner int
	// Start gives the learner's first weights. Without it the learner goes on from its last stage.
	Start func() (graphs.Tensors, error)
	// Sources is the view that the loss holds the learner to. Without one, the loss is its cross-entropy alone.
	Sources *aggregation.View

	// Borrowed sentences have another language's labels. They join the labelled ones.
	Borrowed []corpus.Sentence
	// Choose says what the unlabelled sentences are for, once the stage begins. Without it the last lesson holds.
	Choose func(ctx context.Context, learners []*encoder.Encoder) (Lesson, error)
	// Expected stands in for that lesson in the price.
	Expected Lesson
	// SourcesRead and LearnersRead are the sentences that Choose runs those on, once for each model.
	SourcesRead, LearnersRead []corpus.Sentence

	// Epochs is its length, unless the lesson gives one. The log counts them on from EpochsBefore.
	Epochs, EpochsBefore int
}

// Lesson is a use of the unlabelled sentences, which it names by their indices.
type Lesson struct {
	// Gained has, for each learner, the sentences that a model has labelled.
	Gained [][]PseudoLabeled `json:"gained"`
	// Taught sentences have no labels, and the consensus is their loss.
	Taught []int `json:"taught,omitempty"`
	Epochs int   `json:"epochs,omitempty"`
}

// PseudoLabeled is one of the unlabelled sentences, with labels that a model gave it.
type PseudoLabeled struct {
	Sentence int      `json:"sentence"`
	Tags     []string `json:"tags"`
	Heads    []int    `json:"heads,omitempty"`
}

// sentences returns what a stage trains on: the labelled ones first.
func (c Course) sentences(stage Stage, lesson Lesson) []corpus.Sentence {
	sentences := slices.Concat(c.Labeled, stage.Borrowed)
	if lesson.Gained != nil {
		for _, gained := range lesson.Gained[stage.Learner] {
			sentences = append(sentences, corpus.Sentence{Words: c.Unlabeled[gained.Sentence].Words, Tags: gained.Tags, Heads: gained.Heads})
		}
	}
	for _, index := range lesson.Taught {
		sentences = append(sentences, corpus.Sentence{Words: c.Unlabeled[index].Words})
	}
	return sentences
}

// plan returns a stage's run, without its network. soft is by sentence, or nil.
func (c Course) plan(index int, lesson Lesson, sentences []corpus.Sentence, soft [][]aggregation.SoftLabels) Run {
	examples := network.Examples(dataset.Words(sentences), c.Encoder)
	for i, s := range sentences {
		examples[i].Heads, examples[i].Borrowed = s.Heads, i >= len(c.Labeled) && s.Tags != nil
		for _, tag := range s.Tags {
			examples[i].Gold = append(examples[i].Gold, slices.Index(c.Labels, tag))
		}
		if soft != nil {
			examples[i].Soft = soft[i]
		}
	}
	run := c.Template
	run.Settings.Seed += uint64(index) << 32
	run.Settings.Epochs = cmp.Or(lesson.Epochs, c.Stages[index].Epochs)
	run.Examples = Divide(examples)
	run.Steps = Plan(run.Examples, run.Settings, run.MultiView)
	return run
}

// Price is the work that a course expects.
type Price struct {
	Stages, Steps, Learners int
	// Pieces are those of all steps, and LargestBatch those of one.
	Pieces, LargestBatch int
	// SourcesRead and LearnersRead are the sentences that those run on outside the steps.
	SourcesRead, LearnersRead []corpus.Sentence
}

// Price plans each stage with its expected lesson.
func (c Course) Price() Price {
	p := Price{Stages: len(c.Stages)}
	for index, stage := range c.Stages {
		sentences := c.sentences(stage, stage.Expected)
		run := c.plan(index, stage.Expected, sentences, nil)
		sizes := network.Sizes(run.Examples)
		for _, step := range run.Steps {
			batch := 0
			for _, example := range step.Examples {
				batch += sizes[example]
			}
			p.Pieces, p.LargestBatch = p.Pieces+batch, max(p.LargestBatch, batch)
		}
		p.Steps, p.Learners = p.Steps+len(run.Steps), max(p.Learners, stage.Learner+1)
		p.SourcesRead, p.LearnersRead = append(p.SourcesRead, stage.SourcesRead...), append(p.LearnersRead, stage.LearnersRead...)
		if stage.Sources != nil {
			p.SourcesRead = append(p.SourcesRead, sentences...)
		}
	}
	if c.Stages[len(c.Stages)-1].Sources != nil {
		p.SourcesRead = append(p.SourcesRead, c.Dev...)
	}
	scorings := min(cmp.Or(c.Template.Settings.Epochs, 1), p.Steps/devInterval) + 1
	p.LearnersRead = append(p.LearnersRead, slices.Repeat(c.Dev, scorings)...)
	return p
}
