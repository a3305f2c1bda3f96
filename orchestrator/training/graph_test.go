package training

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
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
		run = planned(run)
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

func TestTwoHeadsOnOneEncoderHaveTheSumOfTheirLosses(t *testing.T) {
	tagger, parser := testNetwork(corpus.POS, aggregation.Uniform), testNetwork(corpus.Dep, aggregation.Uniform)
	tags := testExamples(tagger)[:8]
	trees, both := slices.Clone(tags), slices.Clone(tags)
	for i := range tags {
		trees[i].Gold = []network.Gold{{Labels: slices.Repeat([]int{2}, tags[i].Words), Parents: dataset.Indices(tags[i].Words)}}
		both[i].Gold = slices.Concat(tags[i].Gold, trees[i].Gold)
	}
	joint := network.Network{Heads: task.Heads{task.Tagger, task.Parser}, Target: testNetwork(corpus.POS, aggregation.Uniform).Target}
	maps.Copy(joint.Target.Weights, task.Parser.New(testHidden, 5, 1))
	losses := func(n network.Network, examples []network.Example) (all []float64) {
		n.Sources, n.Target.Config.HiddenDropout, n.Target.Config.AttentionDropout = nil, 0, 0
		run := planned(Run{Network: n, Examples: examples, Settings: settings.Steps{Epochs: 8, BatchSize: 8, LearningRate: 1e-3, HeadRate: 1e-3}})
		run.AfterStep = func(record Record) error {
			all = append(all, record.Loss)
			return nil
		}
		must(t, run.Train(t.Context()))
		return all
	}
	a, b, sum := losses(tagger, tags), losses(parser, trees), losses(joint, both)
	if math.Abs(a[0]+b[0]-sum[0]) > 1e-4 || sum[7] > a[7]+b[0]-1 || sum[7] >= a[0]+b[7] {
		t.Errorf("tagger %v, parser %v, both %v", a, b, sum)
	}
}
