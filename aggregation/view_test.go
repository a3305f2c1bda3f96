package aggregation_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/runtime/runtimetest"
)

var (
	list        = strings.Fields
	approximate = cmpopts.EquateApprox(0, 1e-5)
)

// oneWord is a view of a sentence of one word. Each source is its labels and its distribution over them.
func oneWord(job corpus.Task, labels string, level aggregation.Level, sources map[string][]float32) (aggregation.View, graphs.Tensors) {
	view := aggregation.View{Task: job, Labels: list(labels), Level: level}
	var soft []aggregation.SoftLabels
	for mapping, probabilities := range sources {
		view.Sources = append(view.Sources, aggregation.Source{Hidden: 2, Mapping: list(mapping), IOB2: true})
		soft = append(soft, aggregation.SoftLabels{Probabilities: probabilities, States: slices.Repeat([]float16.Float16{float16.Fromfloat32(1)}, 4)})
	}
	view.Initialize(2)
	inputs := graphs.Tensors{"word": graphs.Zeros(1, 1), "owners": graphs.Vector[int64](0)}
	view.Feed(inputs, [][]aggregation.SoftLabels{soft}, task.Tagger.Table([]int{len(soft[0].Probabilities) / len(view.Sources[0].Mapping)}))
	return view, inputs
}

// targetOf is a target view with the given distribution, whose logits and states are parameters.
func targetOf(probabilities ...float32) *task.Tagged {
	word := graphs.Input("word", graphs.Float32, encoder.Words, graphs.Fixed(1))
	states := word.Add(graphs.Parameter("states", graphs.Vector[float32](1, 2)))
	return &task.Tagged{
		States: encoder.States{Words: states, Sentences: states, Owners: graphs.Input("owners", graphs.Int64, encoder.Words)},
		Logits: word.Add(graphs.Parameter("target", graphs.Vector(probabilities...)).Log()),
	}
}

func TestASourceHasNoSayOnLabelsThatItLacks(t *testing.T) {
	const entities = "O B-DATE B-PER I-DATE I-PER"
	for name, c := range map[string]struct {
		task    corpus.Task
		labels  string
		sources map[string][]float32
		target  *task.Tagged
		want    []float32
	}{
		"O is shared as the target would": {
			corpus.NER, entities, map[string][]float32{"O B-PER": {0.8, 0.2}},
			targetOf(0.1, 0.25, 0.5, 0.05, 0.1), []float32{0.2, 0.5, 0.2, 0.1, 0},
		},
		"unknown tags get the target's probability": {
			corpus.POS, "A B C", map[string][]float32{"A B": {0.75, 0.25}},
			targetOf(0.1, 0.3, 0.6), []float32{0.3, 0.1, 0.6},
		},
		"without a target, those that know the type decide": {
			corpus.NER, entities, map[string][]float32{"O B-PER": {1, 0}, "O B-PER B-DATE": {0.3, 0, 0.7}},
			nil, []float32{0.3, 0.7, 0, 0, 0},
		},
		"without a target, those that know the tag decide": {
			corpus.POS, "A B C", map[string][]float32{"A B": {1, 0}, "A B C": {0, 0.2, 0.8}},
			nil, []float32{0.1, 0.1, 0.8},
		},
		"what nobody knows stays at zero": {
			corpus.NER, entities, map[string][]float32{"O B-PER": {1, 0}, "B-PER O": {1, 0}},
			nil, []float32{0.5, 0, 0.5, 0, 0},
		},
	} {
		view, inputs := oneWord(c.task, c.labels, aggregation.Uniform, c.sources)
		got := runtimetest.Function(t, view.Forward(c.target).Distribution)(inputs)[0]
		if difference := cmp.Diff(c.want, got, approximate); difference != "" {
			t.Errorf("%s: %s", name, difference)
		}
	}
}

// The mean of these is (0.5, 0.5, 0).
var disagreeing = map[string][]float32{"A B C": {1, 0, 0}, "C B A": {0, 1, 0}}

func TestEveryLevelStartsAtTheMean(t *testing.T) {
	for _, level := range []aggregation.Level{aggregation.Uniform, aggregation.Lang, aggregation.Sent, aggregation.Sub} {
		view, inputs := oneWord(corpus.POS, "A B C", level, disagreeing)
		aggregated := view.Forward(targetOf(0.2, 0.3, 0.5))
		got := runtimetest.Function(t, aggregated.Distribution, aggregated.Trust)(inputs)
		if difference := cmp.Diff([][]float32{{0.5, 0.5, 0}, {0.5, 0.5}}, got, approximate); difference != "" {
			t.Errorf("%s: %s", level, difference)
		}
	}
}

func lossOf(view aggregation.View, target *task.Tagged, measure aggregation.Consensus) graphs.Value {
	gold := graphs.Input("gold", graphs.Float32, target.Logits.Shape()...)
	return aggregation.Loss(measure, aggregation.Distribution{Logits: target.Logits, Aggregated: view.Forward(target).Distribution, Gold: gold})
}

func feedLoss(inputs graphs.Tensors, gold int, terms aggregation.Terms) {
	inputs["gold"] = aggregation.OneHot([]int{gold}, 3)
	terms.Feed(inputs)
}

func TestLossOfAWorkedExample(t *testing.T) {
	ln := math.Log
	for measure, consensus := range map[aggregation.Consensus]float64{
		aggregation.KL:          0.5*ln(0.5/0.2) + 0.5*ln(0.5/0.3),
		aggregation.MSE:         0.09 + 0.04 + 0.25,
		aggregation.Cosine:      1 - 0.25/math.Sqrt(0.5*0.38),
		aggregation.JS:          (0.5*ln(0.5/0.35) + 0.5*ln(0.5/0.4) + 0.2*ln(0.2/0.35) + 0.3*ln(0.3/0.4) + 0.5*ln(2)) / 2,
		aggregation.NoConsensus: 0,
	} {
		view, inputs := oneWord(corpus.POS, "A B C", aggregation.Sub, disagreeing)
		target := targetOf(0.2, 0.3, 0.5)
		run := runtimetest.Function(t, lossOf(view, target, measure))
		for gold, crossEntropies := range map[int]float64{-1: 0, 1: -2*ln(0.5) - 3*ln(0.3)} {
			feedLoss(inputs, gold, aggregation.Terms{Source: 2, Target: 3, Consensus: 5})
			if got, want := float64(run(inputs)[0][0]), crossEntropies+5*consensus; !(math.Abs(got-want) < 1e-5) {
				t.Errorf("%s, gold %d: got %g, want %g", measure, gold, got, want)
			}
		}
	}
}

func TestWhatEachTermTrains(t *testing.T) {
	view, inputs := oneWord(corpus.POS, "A B C", aggregation.Sub, disagreeing)
	target := targetOf(0.2, 0.3, 0.5)
	loss := lossOf(view, target, aggregation.KL)
	parameters, gradients := runtimetest.Gradients(loss)
	run := runtimetest.Function(t, append(gradients, loss)...)
	const aggregator = " aggregator.attention.0 aggregator.attention.1"
	for _, c := range []struct {
		gold  int
		terms aggregation.Terms
		want  string // never the states: attention doesn't train the encoder
	}{
		{0, aggregation.Terms{Source: 1}, aggregator},
		{-1, aggregation.Terms{Consensus: 1}, "target"},
		{-1, aggregation.Terms{Consensus: 1, ConsensusTrainsAggregator: true}, "target" + aggregator},
		{2, aggregation.Terms{Source: 1, Consensus: 1}, "target"}, // every source gives the gold label zero
	} {
		feedLoss(inputs, c.gold, c.terms)
		var trained []string
		for p, elements := range run(inputs) {
			if sum := float64(slices.Max(elements) + slices.Min(elements)); math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Errorf("%+v: output %d is %v", c, p, elements)
			}
			if p < len(parameters) && slices.ContainsFunc(elements, func(g float32) bool { return math.Abs(float64(g)) > 1e-6 }) {
				trained = append(trained, parameters[p].Name())
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(trained)), slices.Sorted(slices.Values(list(c.want)))) {
			t.Errorf("%+v trains %v", c, trained)
		}
	}
}
