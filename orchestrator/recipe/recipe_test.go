package recipe_test

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

var (
	xlmr  = recipe.Candidate{Kind: recipe.Fresh, Hidden: 768, Layers: 12}
	soup  = recipe.Candidate{Kind: recipe.Soup, Members: []int{0, 1}, Eligible: true, Hidden: 768, Layers: 6}
	usual = recipe.Measured{Labeled: 50, Unlabeled: 1000, Sources: 2, Student: xlmr, Soups: []recipe.Candidate{soup}}
	sub   = recipe.Name("sub").Method()
)

func papersCourse() (settings.All, recipe.Measured) {
	given, measured := settings.Defaults(), usual
	given.Start, measured.Student.Kind, measured.Soups = settings.StartEncoder, recipe.Bare, nil
	return given, measured
}

func TestTheDefaultRunAdaptsTeachesAndRefines(t *testing.T) {
	made := sub.Make(settings.Defaults(), usual)
	got := strings.Split(made.Describe(func(learner int) string { return []string{"the student", "soup 1"}[learner] }), "\n")[1:]
	want := []string{
		"  1. fold 1 of 2: a copy of soup 1 learns from the labelled sentences outside this fold, and is tried on those in it.",
		"  2. fold 2 of 2: a copy of soup 1 learns from the labelled sentences outside this fold, and is tried on those in it.",
		"  3. adapt: soup 1 learns from the labelled sentences, for twice as long as it takes to fit them, and 240 steps at the most.",
		"  4. teach: the student learns from its teachers' opinions of up to 1000 unlabelled sentences that hold something to learn, " +
			"for as long as it gets closer to them on other text, and 300 steps at the most. If it then does worse than soup 1, the run ends with that.",
		"  5. refine: the student learns from the labelled sentences, for twice as long as it takes to fit them, and 240 steps at the most.",
	}
	if diff := cmp.Diff(want, got); diff != "" || made.Learners[0].Settings.FreezeLayers != 4 || made.Learners[1].Settings.FreezeLayers != 2 {
		t.Errorf("%+v\n%s", made.Learners, diff)
	}
}

func TestTheDefaultRunLeavesOutWhatHasNothingToDo(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*settings.All, *recipe.Measured)
		want   string
	}{
		"a soup of all sources": {func(_ *settings.All, m *recipe.Measured) { m.Student = soup }, "refine"},
		"a source outside it":   {func(_ *settings.All, m *recipe.Measured) { m.Student, m.Sources = soup, 3 }, "fold fold adapt teach refine"},
		"that, quickly":         {func(s *settings.All, m *recipe.Measured) { s.Effort, m.Student, m.Sources = settings.Quick, soup, 3 }, "teach refine"},
		"files alone":           {func(_ *settings.All, m *recipe.Measured) { m.Soups = nil }, "teach refine"},
		"no text":               {func(_ *settings.All, m *recipe.Measured) { m.Unlabeled = 0 }, "refine"},
		"no labels":             {func(_ *settings.All, m *recipe.Measured) { m.Labeled = 0 }, "teach"},
		"nothing to learn":      {func(_ *settings.All, m *recipe.Measured) { m.Labeled, m.Student = 0, soup }, ""},
	} {
		given, measured := settings.Defaults(), usual
		c.change(&given, &measured)
		var names []string
		for _, stage := range sub.Make(given, measured).Stages {
			names = append(names, strings.Fields(stage.Name)[0])
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

// Experiments reuse the runs that the releases made from a bare encoder. If these defaults change, experiment/upgrade.go must stop that.
func TestThePapersCourseIsThatOfTheReleases(t *testing.T) {
	made := sub.Make(papersCourse())
	want := recipe.Learner{
		Settings: settings.Steps{Epochs: 3, BatchSize: 16, LearningRate: 5e-5, HeadRate: 1e-3, Seed: 1},
		MultiView: settings.MultiView{
			Mu: 0.2, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1, Consensus: "kl",
			AggregatorRate: 3e-4, AggregatorWarmup: 1, AggregatorEntropy: 0.1, RefineSteps: 60, Ending: "last",
		},
	}
	if diff := cmp.Diff([]recipe.Learner{want}, made.Learners, cmpopts.EquateApprox(1e-9, 0)); diff != "" || len(made.Stages) != 2 {
		t.Errorf("%v\n%s", made, diff)
	}
}

func TestOnlyAStageThatLearntFromOthersIsRefined(t *testing.T) {
	for sizes, want := range map[[2]int]int{{5, 20}: 2, {5, 0}: 1, {0, 20}: 1} {
		given, measured := papersCourse()
		measured.Labeled, measured.Unlabeled = sizes[0], sizes[1]
		if made := sub.Make(given, measured); len(made.Stages) != want {
			t.Errorf("%v: %v", sizes, made)
		}
	}
}

func drawSettings(t *rapid.T) settings.All {
	given := settings.Defaults()
	for _, row := range settings.Of(&given) {
		values := map[string][]string{
			"epochs": {"3"}, "lr": {"5e-5"}, "freeze_layers": {"0", "4"}, "refine_steps": {"0", "60"}, "ending": {"mean", "last"},
			"effort": {"quick", "best"}, "mu": {"0.5"}, "rounds": {"1"}, "aggregator_lr": {"3e-4"},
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
		measured := recipe.Measured{Labeled: rapid.IntRange(1, 9000).Draw(t, "labeled"), Unlabeled: rapid.IntRange(1, 30_000).Draw(t, "unlabeled"), Sources: 2}
		measured.Student = recipe.Candidate{
			Kind: recipe.Bare, Hidden: rapid.IntRange(8, 1024).Draw(t, "hidden"), Layers: rapid.IntRange(2, 24).Draw(t, "layers"),
		}
		if method.StartOf(given) == settings.StartAuto {
			measured.Student.Kind, measured.Soups = rapid.SampledFrom([]recipe.Start{recipe.Soup, recipe.Fresh}).Draw(t, "start"), usual.Soups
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
