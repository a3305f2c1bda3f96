package training

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func examples(labeled, unlabeled int) []network.Example {
	all := make([]network.Example, labeled+unlabeled)
	for i := range labeled {
		all[i].Gold = []network.Gold{{}}
	}
	return all
}

func plan(examples []network.Example, given settings.Steps, multiView settings.MultiView) []Step {
	return planned(Run{Examples: examples, Settings: given, MultiView: multiView}).Steps
}

func TestAnEpochIsOnePass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labeled := rapid.IntRange(0, 40).Draw(t, "labeled")
		unlabeled := rapid.IntRange(max(1-labeled, 0), 80).Draw(t, "unlabeled")
		given := settings.Steps{Epochs: rapid.IntRange(1, 4).Draw(t, "epochs"), BatchSize: rapid.IntRange(1, 20).Draw(t, "batch")}
		uses := make([]int, labeled+unlabeled)
		for _, step := range plan(examples(labeled, unlabeled), given, settings.MultiView{Mu: rapid.Float64Range(0, 0.9).Draw(t, "mu")}) {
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
		steps, labeled := plan(examples(50, 4000), settings.Steps{Epochs: 2, BatchSize: 2}, settings.MultiView{Mu: mu}), 0.0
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

func TestALaterStageTakesOnlyGoldLabelsAndWarmsUpAnew(t *testing.T) {
	run := Run{Examples: examples(12, 0), Settings: settings.Steps{BatchSize: 4}, Stages: []recipe.Stage{{Epochs: 10}, {Steps: 20}}}
	for i := range 8 {
		run.Examples[i].Borrowed = true
	}
	run.Steps = run.Plan()
	uses := make([]int, 12)
	for _, step := range run.Steps {
		for _, index := range step.Examples {
			uses[index]++
		}
	}
	if want := slices.Concat(slices.Repeat([]int{10}, 8), slices.Repeat([]int{30}, 4)); !slices.Equal(uses, want) {
		t.Errorf("uses %v", uses)
	}
	if run.share(29) > 0.1 || run.share(32) < 0.9 || run.share(49) > 0.1 {
		t.Errorf("shares %g, %g and %g", run.share(29), run.share(32), run.share(49))
	}
}

func TestOnlyAStageThatEndsByItselfIsPricedWithRememberedLayers(t *testing.T) {
	tenWords := examples(6, 0)
	for i := range tenWords {
		tenWords[i].Words = 10
	}
	for until, want := range map[recipe.Until]int{"": 0, recipe.Fits: 180} {
		run := Run{Examples: tenWords, Settings: settings.Steps{BatchSize: 3}, Stages: []recipe.Stage{{Steps: 8, Least: 8, Until: until}}}
		run.Steps = run.Plan()
		var work LearnerWork
		if work.Add(run); work.Pieces != 240 || work.Remembered != want {
			t.Errorf("until %q, four passes are priced as %+v", until, work)
		}
	}
}
