package training

import (
	"math"
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

func TestWithoutConsensusTheAggregatorDoesNotAffectTheTargetView(t *testing.T) {
	trainedHead := func(level aggregation.Level) []float32 {
		n := testNetwork(corpus.POS, level)
		run := Run{
			Network: n, Examples: testExamples(n)[:8], Runtime: runtime.Options{Threads: 1},
			Settings:  settings.Steps{Epochs: 10, BatchSize: 4, LearningRate: 1e-3, HeadRate: 3e-3, Seed: 1},
			MultiView: settings.MultiView{LambdaSource: 10, LambdaTarget: 1, Consensus: aggregation.NoConsensus, AggregatorRate: 2e-3},
		}
		run.Steps = Plan(run.Examples, run.Settings, run.MultiView)
		if err := run.Train(t.Context()); err != nil {
			t.Fatal(err)
		}
		return n.Target.Weights[task.HeadWeight].Floats()
	}
	want := trainedHead(aggregation.Uniform)
	for _, level := range []aggregation.Level{aggregation.Lang, aggregation.Sent, aggregation.Sub} {
		if !slices.EqualFunc(trainedHead(level), want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }) {
			t.Errorf("beside %s the target view learns other weights than beside equal ones", level)
		}
	}
}
