package recipe_test

import (
	"encoding/json"
	"flag"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

var usual = recipe.Measured{Labeled: 50, Unlabeled: 1000, Start: recipe.Bare, Hidden: 768, Layers: 12, PiecesPerWord: 1.5}

func stagesOf(made recipe.Recipe) (stages []string) {
	for _, stage := range made.Stages {
		stages = append(stages, stage.String())
	}
	return stages
}

func TestTheDefaultRunTeachesWhatTheSoupLacksAndRefines(t *testing.T) {
	measured := usual
	measured.Start, measured.Lack = recipe.Soup, 0.1
	made := recipe.Name("sub").Method().Make(settings.Defaults(), measured)
	want := []string{
		"teach: the model learns from any labelled sentences and the sources' opinions of up to 300 unlabelled sentences on which it disagrees with them, for 1 pass",
		"refine: the model learns from the labelled sentences, for 60 steps, and keeps the mean of its weights over them",
	}
	if diff := cmp.Diff(want, stagesOf(made)); diff != "" || made.Settings.FreezeLayers != 4 {
		t.Errorf("%d frozen layers\n%s", made.Settings.FreezeLayers, diff)
	}
}

// Experiments reuse the runs that the releases made from a bare encoder. If these defaults change, experiment/upgrade.go must stop that.
func TestThePapersCourseIsThatOfTheReleases(t *testing.T) {
	made := recipe.Name("sub").Method().Make(settings.Defaults(), usual)
	steps := settings.Steps{Epochs: 3, BatchSize: 16, LearningRate: 5e-5, HeadRate: 1e-3, Seed: 1}
	multiView := settings.MultiView{
		Mu: 0.2, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1, Consensus: "kl",
		AggregatorRate: 3e-4, AggregatorWarmup: 1, AggregatorEntropy: 0.1, RefineSteps: 60, Ending: "last",
	}
	if diff := cmp.Diff(steps, made.Settings, cmpopts.EquateApprox(1e-9, 0)) + cmp.Diff(multiView, made.MultiView); diff != "" || len(made.Stages) != 2 {
		t.Errorf("%v\n%s", made, diff)
	}
}

func TestOnlyAStageThatLearntFromOthersIsRefined(t *testing.T) {
	for sizes, want := range map[[2]int]int{{5, 20}: 2, {5, 0}: 1, {0, 20}: 1} {
		measured := usual
		measured.Labeled, measured.Unlabeled = sizes[0], sizes[1]
		if made := recipe.Name("soft-avg").Method().Make(settings.Defaults(), measured); len(made.Stages) != want {
			t.Errorf("%v: %v", sizes, made)
		}
	}
}

func drawSettings(t *rapid.T) settings.All {
	given := settings.Defaults()
	for _, row := range settings.Of(&given) {
		values := map[string][]string{
			"epochs": {"3"}, "lr": {"5e-5"}, "freeze_layers": {"0", "4"}, "refine_steps": {"0", "60"}, "ending": {"mean", "last"},
			"max_unlabeled": {"0"}, "mu": {"0.5"}, "rounds": {"1"}, "aggregator_lr": {"3e-4"},
		}[row.Key]
		if len(values) > 0 && rapid.IntRange(0, 3).Draw(t, row.Key) == 0 {
			_ = row.Set(rapid.SampledFrom(values).Draw(t, "value"))
		}
	}
	return given
}

func TestSettingsWithOneFingerprintGiveOneRecipeThatCanBeStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		method, given := rapid.SampledFrom(recipe.All()).Draw(t, "method").Method(), drawSettings(t)
		measured := recipe.Measured{
			Labeled: rapid.IntRange(1, 9000).Draw(t, "labeled"), Unlabeled: rapid.IntRange(1, 30_000).Draw(t, "unlabeled"), Start: recipe.Bare,
			Hidden: rapid.IntRange(8, 1024).Draw(t, "hidden"), Layers: rapid.IntRange(2, 24).Draw(t, "layers"), PiecesPerWord: rapid.Float64Range(1, 4).Draw(t, "pieces"),
		}
		if method.StartOf(given) == settings.StartAuto {
			measured.Start = rapid.SampledFrom([]recipe.Start{recipe.Soup, recipe.Fallback}).Draw(t, "start")
		}
		made := method.Make(given, measured)
		for range 10 {
			other := drawSettings(t)
			if method.Fingerprint(given, false) == method.Fingerprint(other, false) && method.Make(other, measured).Hash() != made.Hash() {
				t.Fatal(cmp.Diff(made, method.Make(other, measured)))
			}
		}
		var stored recipe.Recipe
		if content, _ := json.Marshal(made); json.Unmarshal(content, &stored) != nil || !cmp.Equal(made, stored) {
			t.Fatal(cmp.Diff(made, stored))
		}
	})
}
