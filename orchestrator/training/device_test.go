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
	view.Initialize(testHidden)
	head, weights := task.HeadFor(job), checkpointtest.Weights(config, 0, 1)
	maps.Copy(weights, head.New(testHidden, len(labels), 1))
	for k, source := range view.Sources {
		view.Sources[k].Biaffine = graphs.Tensors{}
		for name, shape := range task.RelationShapes(len(source.Mapping)) {
			view.Sources[k].Biaffine[name] = graphs.Normal(rand.New(rand.NewPCG(1, uint64(k))), 0.02, shape...)
		}
	}
	return network.Network{Head: head, Target: &encoder.Encoder{Config: config, Weights: weights}, Sources: view}
}

func testExamples(n network.Network) (examples []network.Example) {
	random := rand.New(rand.NewPCG(1, 1))
	for index := range 24 {
		example := network.Example{Words: 2 + random.IntN(20)}
		window := subword.Window{Pieces: []int32{2}}
		for word := range int32(example.Words) {
			window.Pieces, window.Firsts = append(window.Pieces, 5+random.Int32N(50)), append(window.Firsts, 1+word)
			if index < 8 {
				example.Gold = append(example.Gold, random.IntN(len(n.Sources.Labels)))
				if n.Head == task.Parser {
					example.Heads = append(example.Heads, int(word))
				}
			}
		}
		for _, source := range n.Sources.Sources {
			probabilities := make([]float32, example.Words*len(source.Mapping))
			if n.Head == task.Parser {
				probabilities = make([]float32, example.Words*(1+example.Words))
			}
			for i := range probabilities {
				probabilities[i] = random.Float32() / float32(example.Words)
			}
			for word := 0; n.Head == task.Parser && word < example.Words; word++ {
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

// outcome trains a network and then runs it frozen. It returns the losses, the weights and the readings by name.
func outcome(t *testing.T, task corpus.Task, level aggregation.Level, options runtime.Options, precision graphs.Precision) map[string][]float32 {
	n, numbers := testNetwork(task, level), map[string][]float32{}
	run := Run{
		Network: n, Examples: testExamples(n), Runtime: options, Precision: precision,
		Settings:  settings.Steps{Epochs: 3, BatchSize: 4, LearningRate: 1e-3, HeadRate: 3e-3, WeightDecay: 0.1, Seed: 1, FreezeLayers: slices.Index(levels, level) % 2},
		MultiView: settings.MultiView{Mu: 0.4, LambdaSource: 1, LambdaTarget: 1, LambdaConsensus: 1, Consensus: aggregation.KL, AggregatorRate: 2e-3},
		AfterStep: func(record Record) error {
			numbers["losses"] = append(numbers["losses"], float32(record.Loss))
			return nil
		},
	}
	if task != corpus.Dep {
		run.Continued = taskLabels[task]
	}
	run.Steps = Plan(run.Examples, run.Settings, run.MultiView)
	if err := run.Train(t.Context()); err != nil {
		t.Fatal(err)
	}
	weights := maps.Clone(n.Target.Weights)
	maps.Copy(weights, n.Sources.Weights)
	for name, weight := range weights {
		numbers[name] = weight.Floats()
	}
	parts := everyPart
	if task == corpus.Dep { // whose logits reach from -10,000 to 20, so that only their softmax fits an absolute bound
		parts = everyPart[1:]
	}
	for _, n.Target.Precision = range []graphs.Precision{graphs.FP32, graphs.FP16} {
		frozen, err := n.Freeze(t.Context(), options, parts...)
		if err != nil {
			t.Fatal(err)
		}
		err = frozen.Read(t.Context(), run.Examples, func(index int, reading network.Reading) error {
			for part, read := range reading {
				numbers[fmt.Sprint(n.Target.Precision, " ", part, " ", index)] = read
			}
			return nil
		})
		if err != nil || frozen.Close() != nil {
			t.Fatal(err)
		}
		for index, labels := range softLabels(t, n, run.Examples, options) {
			name := fmt.Sprint(n.Target.Precision, " soft labels ", index)
			numbers[name] = slices.Clone(labels.Probabilities)
			for _, half := range slices.Concat(labels.States, labels.Roles) {
				rounded := fmt.Sprint(graphs.FP16, " states of ", name)
				numbers[rounded] = append(numbers[rounded], half.Float32())
			}
		}
	}
	return numbers
}

// softLabels reads with the target view alone, as a source.
func softLabels(t *testing.T, n network.Network, examples []network.Example, options runtime.Options) []aggregation.SoftLabels {
	n.Sources = nil
	frozen, err := n.FreezeSource(t.Context(), options)
	must(t, err)
	defer func() { must(t, frozen.Close()) }()
	all := make([]aggregation.SoftLabels, len(examples))
	must(t, network.ReadSoftLabels(t.Context(), nil, []*network.Frozen{frozen}, examples, func(_, index int, labels aggregation.SoftLabels) {
		all[index] = labels
	}))
	return all
}

// compareWithTheHost allows float16 its own, coarser bound.
func compareWithTheHost(t *testing.T, options runtime.Options, precision graphs.Precision, bound float64) {
	for task := range taskLabels {
		for _, level := range levels {
			got := outcome(t, task, level, options, precision)
			for name, want := range outcome(t, task, level, runtime.Options{Threads: 1}, graphs.FP32) {
				allowed := bound
				if name[:4] == string(graphs.FP16) {
					allowed = 1e-2
				}
				if !slices.EqualFunc(got[name], want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= allowed }) {
					t.Errorf("%s, %s: %s is %v, want %v", task, level, name, got[name], want)
					break
				}
			}
		}
	}
}

// This is the CUDA path in all but the provider: its graphs, and state that the host can't see.
func TestAGPUsGraphsGiveTheSameModel(t *testing.T) {
	compareWithTheHost(t, runtime.Options{Threads: 1, LikeGPU: true}, graphs.TF32, 1e-3)
}
