package training

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining/orttrainingtest"
)

// engineRun has 20 steps, three rates and a decay. Its losses are appended to losses.
func engineRun(t *testing.T, task corpus.Task, engine settings.Engine, dropout float64, losses *[]float64) Run {
	orttrainingtest.Use(t)
	n := testNetwork(task, aggregation.Sub)
	n.Target.Config.HiddenDropout, n.Target.Config.AttentionDropout = dropout, dropout
	run := Run{
		Network: n, Examples: testExamples(n), Engine: engine, Runtime: runtime.Options{Threads: 2},
		Settings:  settings.Steps{Epochs: 5, BatchSize: 4, LearningRate: 1e-3, HeadRate: 3e-3, WeightDecay: 0.5, Seed: 1},
		MultiView: settings.MultiView{Mu: 0.4, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1, Consensus: aggregation.KL, AggregatorRate: 7e-3},
		AfterStep: func(record Record) error {
			*losses = append(*losses, record.Loss)
			return nil
		},
	}
	run = planned(run)
	run.Steps = run.Steps[:20]
	return run
}

func trainedWeights(t *testing.T, run Run) map[string][]float32 {
	if err := run.Train(t.Context()); err != nil {
		t.Fatal(err)
	}
	weights, numbers := maps.Clone(run.Network.Target.Weights), map[string][]float32{}
	maps.Copy(weights, run.Network.Sources.Weights)
	for name, weight := range weights {
		numbers[name] = weight.Floats()
	}
	return numbers
}

func TestBothEnginesGiveTheSameLosses(t *testing.T) {
	for _, c := range []struct {
		task    corpus.Task
		dropout float64
		frozen  int
	}{{corpus.NER, 0, 0}, {corpus.Dep, 0, 0}, {corpus.POS, 0.1, 1}} {
		var losses [2][]float64
		var names [2][]string
		for i, engine := range []settings.Engine{settings.Session, settings.ORTTraining} {
			run := engineRun(t, c.task, engine, c.dropout, &losses[i])
			run.Settings.FreezeLayers, run.SaveEvery = c.frozen, 1
			run.Save = func(state *State) error {
				names[i] = slices.DeleteFunc(slices.Sorted(maps.Keys(state.Tensors)), func(name string) bool { return strings.HasPrefix(name, "rounding/") })
				return nil
			}
			trainedWeights(t, run)
		}
		if diff := cmp.Diff(losses[0], losses[1], cmpopts.EquateApprox(1e-3, 0)) + cmp.Diff(names[0], names[1]); diff != "" {
			t.Errorf("%v: %s", c, diff)
		}
	}
}

func TestTheTrainingAPIResumesBitForBit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	var whole, rest []float64
	run := engineRun(t, corpus.NER, settings.ORTTraining, 0.1, &whole)
	run.SaveEvery, run.Save = 1, func(state *State) error {
		if state.Step != 7 {
			return nil
		}
		return state.Write(path)
	}
	want := trainedWeights(t, run)

	run = engineRun(t, corpus.NER, settings.ORTTraining, 0.1, &rest)
	var err error
	if run.Resume, err = OpenState(path); err != nil {
		t.Fatal(err)
	}
	if got := trainedWeights(t, run); !maps.EqualFunc(got, want, slices.Equal) || !slices.Equal(rest, whole[7:]) {
		t.Errorf("the weights differ, or the losses %v are not %v", rest, whole[7:])
	}
}
