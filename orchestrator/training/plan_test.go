package training_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func examples(labeled, unlabeled int) []network.Example {
	all := make([]network.Example, labeled+unlabeled)
	for i := range labeled {
		all[i].Gold = []int{0}
	}
	return all
}

func TestAnEpochIsOnePass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labeled := rapid.IntRange(0, 40).Draw(t, "labeled")
		unlabeled := rapid.IntRange(max(1-labeled, 0), 80).Draw(t, "unlabeled")
		given := settings.Steps{Epochs: rapid.IntRange(1, 4).Draw(t, "epochs"), BatchSize: rapid.IntRange(1, 20).Draw(t, "batch")}
		uses := make([]int, labeled+unlabeled)
		for _, step := range training.Plan(examples(labeled, unlabeled), given, settings.MultiView{Mu: rapid.Float64Range(0, 0.9).Draw(t, "mu")}) {
			for _, index := range step.Examples {
				if uses[index]++; step.Labeled != (index < labeled) || len(step.Examples) > given.BatchSize {
					t.Fatalf("step %+v", step)
				}
			}
		}
		for index, count := range uses {
			if paces := index >= labeled || unlabeled == 0; paces && count != given.Epochs || !paces && math.Abs(float64(count-uses[0])) > 1 {
				t.Fatalf("uses %v", uses)
			}
		}
	})
}

func TestMuIsTheShareOfLabelledSteps(t *testing.T) {
	for _, mu := range []float64{0, 0.1, 0.5} {
		steps, labeled := training.Plan(examples(50, 4000), settings.Steps{Epochs: 2, BatchSize: 2}, settings.MultiView{Mu: mu}), 0.0
		for _, step := range steps {
			if step.Labeled {
				labeled++
			}
		}
		if share := labeled / float64(len(steps)); math.Abs(share-mu) > 0.02 {
			t.Errorf("μ %g: %.3f of the steps are labelled", mu, share)
		}
	}
}

func TestRefiningFollowsTheLastEpochIfThereAreBothKindsOfSentence(t *testing.T) {
	for sizes, want := range map[[2]int]int{{5, 20}: 7, {5, 0}: 0, {0, 20}: 0} {
		steps := training.Plan(examples(sizes[0], sizes[1]), settings.Steps{Epochs: 2, BatchSize: 4}, settings.MultiView{RefineSteps: 7})
		for i, step := range steps {
			if step.Refining != (i >= len(steps)-want) || step.Refining && !step.Labeled {
				t.Errorf("%v: step %d of %d is %+v", sizes, i, len(steps), step)
			}
		}
	}
}

func TestBorrowedExamplesAreTrainedBesideUnlabelledOnes(t *testing.T) {
	all, uses := examples(12, 20), make([]int, 32)
	for i := range 7 {
		all[i].Borrowed = true
	}
	for _, step := range training.Plan(all, settings.Steps{Epochs: 3, BatchSize: 4}, settings.MultiView{}) {
		for _, index := range step.Examples {
			uses[index]++
			if step.Labeled != (index < 12) {
				t.Errorf("example %d is in the step %+v", index, step)
			}
		}
	}
	if want := slices.Concat(slices.Repeat([]int{3}, 7), make([]int, 5), slices.Repeat([]int{3}, 20)); !slices.Equal(uses, want) {
		t.Errorf("uses %v", uses)
	}
}
