package training

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

const testHidden, sourceHidden = 64, 24

var (
	levels     = []aggregation.Level{aggregation.Uniform, aggregation.Lang, aggregation.Sent, aggregation.Sub}
	everyPart  = []network.Part{network.Logits, network.Target, network.Aggregated, network.Trust, network.WordStates, network.SentenceState}
	taskLabels = map[corpus.Task][]string{
		corpus.NER: {"O", "B-PER", "I-PER", "B-LOC", "I-LOC"},
		corpus.POS: {"NOUN", "VERB", "ADJ", "DET", "X"},
		corpus.Dep: {"root", "nsubj", "obj", "det", "amod"},
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testNetwork has two sources, of which the second lacks some labels.
func testNetwork(job corpus.Task, level aggregation.Level) network.Network {
	labels, config := taskLabels[job], checkpointtest.Config(testHidden)
	view := &aggregation.View{Task: job, Labels: labels, Level: level, Sources: []aggregation.Source{
		{Hidden: sourceHidden, Mapping: labels}, {Hidden: sourceHidden, Mapping: labels[:3]},
	}}
	if job == corpus.NER { // as an adapted soup is beside a specialist
		view.Sources[0].Unsure = labels[1:3]
	}
	view.Initialize(testHidden)
	head, weights := task.HeadFor(job), checkpointtest.Weights(config, 0, 1)
	maps.Copy(weights, head.New(testHidden, len(labels), 1))
	for k, source := range view.Sources {
		view.Sources[k].Biaffine = graphs.Tensors{}
		for name, shape := range task.RelationShapes(len(source.Mapping)) {
			view.Sources[k].Biaffine[name] = graphs.Normal(rand.New(rand.NewPCG(1, uint64(k))), 0.02, shape...)
		}
	}
	return network.Network{Heads: task.Heads{head}, Target: &encoder.Encoder{Config: config, Weights: weights}, Sources: view}
}

func testExamples(n network.Network) (examples []network.Example) {
	random := rand.New(rand.NewPCG(1, 1))
	for index := range 24 {
		example := network.Example{Words: 2 + random.IntN(20)}
		window := subword.Window{Pieces: []int32{2}}
		var gold network.Gold
		for word := range int32(example.Words) {
			window.Pieces, window.Firsts = append(window.Pieces, 5+random.Int32N(50)), append(window.Firsts, 1+word)
			if index < 8 {
				gold.Labels = append(gold.Labels, random.IntN(len(n.Sources.Labels)))
				if n.Head() == task.Parser {
					gold.Parents = append(gold.Parents, int(word))
				}
				example.Gold = []network.Gold{gold}
			}
		}
		for _, source := range n.Sources.Sources {
			probabilities := make([]float32, example.Words*len(source.Mapping))
			if n.Head() == task.Parser {
				probabilities = make([]float32, example.Words*(1+example.Words))
			}
			for i := range probabilities {
				probabilities[i] = random.Float32() / float32(example.Words)
			}
			for word := 0; n.Head() == task.Parser && word < example.Words; word++ {
				probabilities[word*(1+example.Words)+1+word] = 0 // no parser makes a word its own head
			}
			states := graphs.Halve(graphs.Normal(random, 1, 1+example.Words, source.Hidden).Floats())
			roles := graphs.Halve(graphs.Normal(random, 1, 1+example.Words, task.RolesWidth).Floats())
			example.Soft = append(example.Soft, aggregation.SoftLabels{Probabilities: probabilities, States: states, Roles: roles})
		}
		example.Pieces = subword.Sentence{window}
		examples = append(examples, example)
	}
	return examples
}

// planned gives a run one stage, which teaches if it has unlabelled examples.
func planned(run Run) Run {
	stage := recipe.Stage{Epochs: run.Settings.Epochs, Mu: run.MultiView.Mu, Loss: recipe.Teaching(run.MultiView)}
	if slices.ContainsFunc(run.Examples, func(example network.Example) bool { return example.Gold == nil }) {
		stage.Text.Use = recipe.Sampled
	}
	run.Stages = []recipe.Stage{stage}
	run.Steps = run.Plan()
	return run
}

// trial is a way to train, and how far its losses and weights may be from the host's in float32.
type trial struct {
	options    runtime.Options
	precision  graphs.Precision
	parserRate float64
	bound      float64
}

// At the steep rate a parser's loss climbs, which magnifies any difference a hundredfold. That suits only exact products.
const steepRate, gentleRate = 3e-3, 1e-4

// trained returns a network after some steps, and their losses and its weights by name.
func trained(t *testing.T, task corpus.Task, level aggregation.Level, way trial) (network.Network, map[string][]float32) {
	n, numbers := testNetwork(task, level), map[string][]float32{}
	run := Run{
		Network: n, Examples: testExamples(n), Runtime: way.options, Precision: way.precision,
		Settings:  settings.Steps{Epochs: 3, BatchSize: 4, LearningRate: 1e-3, HeadRate: steepRate, WeightDecay: 0.1, Seed: 1, FreezeLayers: slices.Index(levels, level) % 2},
		MultiView: settings.MultiView{Mu: 0.4, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1, Consensus: aggregation.KL, AggregatorRate: 2e-3},
		AfterStep: func(record Record) error {
			numbers["losses"] = append(numbers["losses"], float32(record.Loss))
			return nil
		},
	}
	if task == corpus.Dep {
		run.Settings.HeadRate = way.parserRate
	} else {
		run.Continued = taskLabels[task]
	}
	run = planned(run)
	if err := run.Train(t.Context()); err != nil {
		t.Fatal(err)
	}
	weights := maps.Clone(n.Target.Weights)
	maps.Copy(weights, n.Sources.Weights)
	for name, weight := range weights {
		numbers[name] = weight.Floats()
	}
	return n, numbers
}

// readings runs a network frozen, and returns each part for each example by name.
func readings(t *testing.T, n network.Network, options runtime.Options) map[string][]float32 {
	parts, numbers := everyPart, map[string][]float32{}
	if n.Head() == task.Parser { // whose logits reach from -10,000 to 20, so that only their softmax fits an absolute bound
		parts = everyPart[1:]
	}
	frozen, err := n.Freeze(t.Context(), options, parts...)
	must(t, err)
	defer func() { must(t, frozen.Close()) }()
	must(t, frozen.Read(t.Context(), testExamples(n), func(index int, reading network.Reading) error {
		for part, read := range reading {
			numbers[fmt.Sprint(part, " ", index)] = read
		}
		return nil
	}))
	return numbers
}

// softLabels reads with the target view alone, as a source. It returns all numbers for each example.
func softLabels(t *testing.T, n network.Network, options runtime.Options) map[string][]float32 {
	examples, numbers := testExamples(n), map[string][]float32{}
	n.Sources = nil
	frozen, err := n.FreezeSource(t.Context(), options)
	must(t, err)
	defer func() { must(t, frozen.Close()) }()
	must(t, network.ReadSoftLabels(t.Context(), nil, []*network.Frozen{frozen}, examples, func(_, index int, labels aggregation.SoftLabels) {
		all := slices.Clone(labels.Probabilities)
		for _, half := range slices.Concat(labels.States, labels.Roles) {
			all = append(all, half.Float32())
		}
		numbers[fmt.Sprint("soft labels ", index)] = all
	}))
	return numbers
}

func expectWithin(t *testing.T, what string, got, want map[string][]float32, bound float64) {
	t.Helper()
	worst, place := 0.0, ""
	for name, numbers := range want {
		if len(got[name]) != len(numbers) {
			t.Fatalf("%s: %s has %d numbers, want %d", what, name, len(got[name]), len(numbers))
		}
		for i, number := range numbers {
			if distance := math.Abs(float64(got[name][i] - number)); distance > worst || math.IsNaN(distance) {
				worst, place = distance, fmt.Sprintf("%s[%d] is %g, want %g", name, i, got[name][i], number)
			}
		}
	}
	if !(worst <= bound) {
		t.Errorf("%s: %s", what, place)
	}
	t.Logf("%s: within %.1e", what, worst)
}

// compareWithTheHost trains both ways. Both then read with the same weights.
func compareWithTheHost(t *testing.T, way trial) {
	options, host, reading := way.options, runtime.Options{Threads: 1}, map[graphs.Precision]float64{graphs.FP32: 1e-3, graphs.FP16: 1e-2}
	expectWithin(t, "masked words", trainedOnMaskedWords(t, settings.Session, options, way.precision), trainedOnMaskedWords(t, settings.Session, host, graphs.FP32), way.bound)
	for task := range taskLabels {
		for _, level := range levels {
			n, got := trained(t, task, level, way)
			_, want := trained(t, task, level, trial{options: host, precision: graphs.FP32, parserRate: way.parserRate})
			expectWithin(t, fmt.Sprint(task, ", ", level, ", training"), got, want, way.bound)
			for _, n.Target.Precision = range []graphs.Precision{graphs.FP32, graphs.FP16} {
				what := fmt.Sprint(task, ", ", level, ", ", n.Target.Precision)
				expectWithin(t, what, readings(t, n, options), readings(t, n, host), reading[n.Target.Precision])
				expectWithin(t, what+" as a source", softLabels(t, n, options), softLabels(t, n, host), reading[graphs.FP16])
			}
		}
	}
}

// This is the CUDA path in all but the provider: its graphs, and state that the host can't see.
func TestAGPUsGraphsGiveTheSameModel(t *testing.T) {
	compareWithTheHost(t, trial{runtime.Options{Threads: 1, LikeGPU: true}, graphs.TF32, steepRate, 1e-3})
}
