package orchestrator

import (
	"context"
	"maps"
	"slices"

	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/training"
)

// A stage is one training of one learner. Most methods have one. Bootstrapping has one for
// each learner in each round, and in its last round only for the first, which is the result.
type stage int

// course is how far the stages have come.
type course struct {
	Stage stage `json:"stage"`
	// StepsBefore counts the steps of the earlier stages.
	StepsBefore int `json:"steps_before"`
	// Gained has, for each learner, the pseudo-labels of this round.
	Gained [][]pseudoLabeled `json:"gained"`

	learners []*encoder.Encoder
}

func (r *transferRun) learnerCount() int { return max(recipes[r.Method].learners, 1) }

func (r *transferRun) lastStage() stage {
	return stage(recipes[r.Method].learners * r.Rounds)
}

func (r *transferRun) placeOf(s stage) (round, learner int) {
	return int(s) / r.learnerCount(), int(s) % r.learnerCount()
}

// begin makes the untrained learners, and what the method teaches them from the start.
func (r *transferRun) begin(ctx context.Context) (err error) {
	r.course.Gained = make([][]pseudoLabeled, r.learnerCount())
	for m := range r.learnerCount() {
		weights, err := r.encoder.EncoderWeights()
		if err != nil {
			return err
		}
		maps.Copy(weights, r.network.Head.New(r.encoder.Config.Hidden, len(r.labels), r.Settings.Seed+uint64(m)))
		r.course.learners = append(r.course.learners, &encoder.Encoder{Config: r.encoder.Config, Weights: weights})
	}
	switch recipe := recipes[r.Method]; {
	case recipe.teacher != "":
		r.course.Gained[0], err = r.teach(ctx)
	case recipe.similar:
		err = r.weighBySimilarity(ctx, *r.course.learners[0])
	}
	return err
}

// advance goes on to the next stage. A new round begins with new pseudo-labels.
func (r *transferRun) advance(ctx context.Context) (err error) {
	r.course.Stage, r.course.StepsBefore = r.course.Stage+1, r.result.Steps
	if round, learner := r.placeOf(r.course.Stage); learner == 0 {
		r.course.Gained, err = r.bootstrap(ctx, r.course.learners, round)
	}
	return err
}

// plan returns a stage's run, without its network.
func (r *transferRun) plan(s stage, gained []pseudoLabeled) training.Run {
	run := training.Run{Settings: r.Settings, MultiView: r.MultiView, Runtime: r.trainingRuntime(), Engine: r.Engine, Precision: r.precision}
	run.Settings.Seed += uint64(s) << 32
	if round, _ := r.placeOf(s); round > 0 {
		run.Settings.Epochs = 1
	}
	sentences := slices.Clone(r.data.labeled)
	if recipes[r.Method].pools {
		sentences = append(sentences, slices.Concat(r.data.sourceData...)...)
	}
	for _, labeled := range gained {
		s := *r.data.unlabeled[labeled.Sentence]
		s.Tags, s.Heads = labeled.Tags, labeled.Heads
		sentences = append(sentences, &s)
	}
	examples := examplesOf(sentences, r.encoder)
	for i, s := range sentences {
		examples[i].Heads, examples[i].Borrowed = s.Heads, i >= len(r.data.labeled)
		for _, tag := range s.Tags {
			examples[i].Gold = append(examples[i].Gold, slices.Index(r.labels, tag))
		}
	}
	if r.network.Sources != nil {
		examples = append(examples, examplesOf(r.data.unlabeled, r.encoder)...)
	}
	run.Examples = training.Divide(examples)
	run.Steps = training.Plan(run.Examples, run.Settings, r.MultiView)
	return run
}

// expectedGain stands in for a stage's pseudo-labels before there are any. Their words serve as their tags.
func (r *transferRun) expectedGain(s stage) (gained []pseudoLabeled) {
	recipe, count := recipes[r.Method], len(r.data.unlabeled)
	switch round, _ := r.placeOf(s); {
	case recipe.apart:
		count *= len(r.sources)
	case recipe.teacher == "":
		count = r.confidentIn(round)
	}
	for i := range count {
		index := i % len(r.data.unlabeled)
		gained = append(gained, pseudoLabeled{Sentence: index, Tags: r.data.unlabeled[index].Words})
	}
	return gained
}

// pieceCounts returns the pieces of all a run's steps, and of its largest.
func pieceCounts(run training.Run) (all, largest int) {
	sizes := network.Sizes(run.Examples)
	for _, step := range run.Steps {
		batch := 0
		for _, index := range step.Examples {
			batch += sizes[index]
		}
		all, largest = all+batch, max(largest, batch)
	}
	return all, largest
}
