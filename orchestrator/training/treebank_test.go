package training

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// withColumns gives a parser's run a head for UPOS that two taggers teach, and one for three edits, of which two fit its words.
func withColumns(run Run) Run {
	n, tagger := &run.Network, testNetwork(corpus.POS, aggregation.Sub)
	n.Scheme = &ud.Scheme{Columns: []ud.Column{
		{Name: ud.UPOS, Labels: taskLabels[corpus.POS]}, {Name: ud.Lemma, Labels: []string{"lower\t\t\t\t", "lower\t\t\ts\t", "lower\t\t\ted\t"}},
	}}
	n.Heads, n.Taggers, tagger.Sources.Name = n.Heads.With(n.Scheme), tagger.Sources, ".taggers"
	n.Taggers.Initialize(testHidden)
	for name, shape := range task.ColumnShapes(n.Scheme, testHidden) {
		n.Target.Weights[name] = graphs.Zeros(shape...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range run.Examples {
		example := &run.Examples[i]
		example.Text = slices.Repeat([]string{"cats"}, example.Words)
		for _, source := range n.Taggers.Sources {
			example.Soft = append(example.Soft, aggregation.SoftLabels{
				Probabilities: slices.Repeat([]float32{1 / float32(len(source.Mapping))}, example.Words*len(source.Mapping)),
				States:        graphs.Halve(graphs.Normal(random, 1, 1+example.Words, source.Hidden).Floats()),
			})
		}
		for column := 0; column < 2 && example.Gold != nil; column++ {
			example.Gold = append(example.Gold, network.Gold{Labels: slices.Repeat([]int{1}, example.Words)})
		}
	}
	return run
}

// Heads of zeros find all five tags alike, as the taggers do, and both edits that fit.
func TestFurtherColumnsAddTheirOwnLosses(t *testing.T) {
	firstLoss := func(change func(Run) Run) float64 {
		var losses []float64
		run := change(engineRun(t, corpus.Dep, settings.Session, 0, &losses))
		run.Steps = []Step{{Examples: []int{0, 1, 2}, Labeled: true}}
		must(t, run.Train(t.Context()))
		return losses[0]
	}
	added := firstLoss(withColumns) - firstLoss(func(run Run) Run { return run })
	if want := 2*math.Log(5) + math.Log(2); math.Abs(added-want) > 1e-3 {
		t.Errorf("they add %g for each word, not %g", added, want)
	}
}

func TestBothEnginesTrainATreebankModelOverRememberedLayers(t *testing.T) {
	var losses [2][]float64
	for i, engine := range []settings.Engine{settings.Session, settings.ORTTraining} {
		run := withColumns(engineRun(t, corpus.Dep, engine, 0, &losses[i]))
		run.Settings.FreezeLayers, run.Stages[0].Until = 1, recipe.Agrees
		must(t, run.Train(t.Context()))
		for name, weight := range run.Network.Taggers.Weights {
			if slices.Max(weight.Floats()) == 0 {
				t.Errorf("%s leaves %s untrained", engine, name)
			}
		}
	}
	if diff := cmp.Diff(losses[0], losses[1], cmpopts.EquateApprox(1e-3, 0)); diff != "" {
		t.Error(diff)
	}
}
