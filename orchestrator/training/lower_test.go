package training

import (
	"math"
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

func TestRememberedLowerStatesGiveTheSameSteps(t *testing.T) {
	losses := func(until recipe.Until, frozen int, options runtime.Options) (all []float64) {
		n := testNetwork(corpus.POS, aggregation.Uniform)
		run := Run{
			Network: n, Examples: testExamples(n)[:8], Runtime: options, Stages: []recipe.Stage{{Steps: 12, Until: until}},
			Settings: settings.Steps{BatchSize: 3, LearningRate: 1e-3, HeadRate: 1e-2, FreezeLayers: frozen},
			AfterStep: func(record Record) error {
				all = append(all, record.Loss)
				return nil
			},
		}
		run.Network.Sources, n.Target.Config.HiddenDropout, n.Target.Config.AttentionDropout = nil, 0, 0
		if run.Steps = run.Plan(); (run.skipped() > 0) != (until != "") {
			t.Fatalf("a stage until %q skips %d layers", until, run.skipped())
		}
		must(t, run.Train(t.Context()))
		return all
	}
	for _, frozen := range []int{1, 2} { // which is all
		for _, options := range []runtime.Options{{Threads: 1}, {Threads: 1, LikeGPU: true}} {
			got, want := losses(recipe.Fits, frozen, options), losses("", frozen, options)
			if len(got) != 12 || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
				t.Errorf("with %d frozen layers the losses are %v, not %v", frozen, got, want)
			}
		}
	}
}
