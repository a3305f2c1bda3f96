//go:build provider

package training

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/cudatest"
)

func TestMain(m *testing.M) { cudatest.Main(m) }

// watchBatch returns the work of reading one batch.
func watchBatch(t *testing.T, n network.Network, examples []network.Example, options runtime.Options, parts ...network.Part) cudatest.Work {
	frozen, err := n.Freeze(t.Context(), options, parts...)
	must(t, err)
	defer func() { must(t, frozen.Close()) }()
	read := func() { must(t, frozen.Read(t.Context(), examples, func(int, network.Reading) error { return nil })) }
	read() // which fills the provider's constants
	return cudatest.Watch(t, read)
}

// watchSource is watchBatch for soft labels.
func watchSource(t *testing.T, n network.Network, examples []network.Example) cudatest.Work {
	frozen, err := n.FreezeSource(t.Context(), cudatest.Options(t))
	must(t, err)
	defer func() { must(t, frozen.Close()) }()
	read := func() {
		must(t, network.ReadSoftLabels(t.Context(), nil, []*network.Frozen{frozen}, examples, func(int, int, aggregation.SoftLabels) {}))
	}
	read()
	return cudatest.Watch(t, read)
}

// watchStep returns the work of a step on 16 sentences, with its update.
func watchStep(t *testing.T, n network.Network, examples []network.Example, precision graphs.Precision, consensus aggregation.Consensus) cudatest.Work {
	run := Run{
		Network: n, Examples: examples, Runtime: cudatest.Options(t), Precision: precision,
		Settings:  settings.Steps{LearningRate: 1e-3, HeadRate: 3e-3, WeightDecay: 0.1, FreezeLayers: n.Target.Frozen},
		MultiView: settings.MultiView{Consensus: consensus, AggregatorRate: 2e-3},
		Stages:    []recipe.Stage{{}},
		Steps:     []Step{{Examples: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, Labeled: true}},
	}
	if n.Head() == task.Tagger {
		run.Continued = taskLabels[corpus.NER] // as many as any task has
	}
	return watchRun(t, run)
}

// watchRun takes a run of one step.
func watchRun(t *testing.T, run Run) cudatest.Work {
	l, err := run.open(t.Context())
	must(t, err)
	defer func() { must(t, l.trainer.Close()) }()
	step := func() {
		l.done = 0
		must(t, l.run(t.Context()))
	}
	step()
	work := cudatest.Watch(t, step)
	if work.Downloads != 2 {
		t.Errorf("%d copies to the host, and only the loss and the gradients' norms should be", work.Downloads)
	}
	fetched := cudatest.Watch(t, func() { must(t, l.fetch()) })
	if len(work.Streams) != 1 || !maps.Equal(fetched.Streams, work.Streams) {
		t.Errorf("a step uses streams %v and a fetch %v, so one could overtake an update", work.Streams, fetched.Streams)
	}
	return work
}

func TestProviderTrainsEveryTaskAndLevelOnTheGPU(t *testing.T) {
	for job := range taskLabels {
		for i, level := range levels {
			for _, precision := range []graphs.Precision{graphs.FP32, graphs.TF32} {
				t.Run(fmt.Sprint(job, " ", level, " ", precision), func(t *testing.T) {
					n := testNetwork(job, level)
					work := watchStep(t, n, testExamples(n), precision, aggregation.Measures[i%len(aggregation.Measures)])
					if rounded := work.Launched("tf32"); (rounded > 0) != (precision == graphs.TF32) || work.Launched("product") == 0 {
						t.Errorf("%d of %d products are in TensorFloat-32", rounded, work.Launched("product"))
					}
				})
			}
		}
	}
}

func TestProviderTrainsOnMaskedWordsOnTheGPU(t *testing.T) {
	run, text := maskedRun(t)
	run.Runtime, run.Precision, run.Steps = cudatest.Options(t), graphs.TF32, run.Steps[:1]
	if work := watchRun(t, run); work.Launched("tf32") == 0 {
		t.Errorf("launches %v", work.Launches)
	}
	if work := watchBatch(t, text.Network, run.batch(0), run.Runtime, network.Logits); work.Downloads != 1 {
		t.Errorf("%d copies to the host for the logits", work.Downloads)
	}
}

func TestProviderTrainsAndReadsATreebankModelOnTheGPU(t *testing.T) {
	n := testNetwork(corpus.Dep, aggregation.Sub)
	run := withColumns(Run{Network: n, Examples: testExamples(n)})
	if work := watchStep(t, run.Network, run.Examples, graphs.TF32, aggregation.KL); work.Launched("tf32") == 0 {
		t.Errorf("launches %v", work.Launches)
	}
	if work := watchBatch(t, run.Network.TargetIn(graphs.FP16), run.Examples, cudatest.Options(t), network.Target, "column.upos", "column.lemma"); work.Downloads != 3 {
		t.Errorf("%d copies to the host for three parts", work.Downloads)
	}
}

func TestProviderTrainsAndReadsACutterOnTheGPU(t *testing.T) {
	n := testNetwork(corpus.POS, aggregation.Uniform)
	examples := testExamples(n)
	n.Heads, n.Sources, n.Cuts = task.Heads{task.Cutter}, nil, corpus.LearnCuts(nil)
	maps.Copy(n.Target.Weights, task.Cutter.New(testHidden, len(n.Cuts), 1))
	for i, example := range examples {
		examples[i].Text = slices.Repeat([]string{"cats"}, example.Words)
		examples[i].Gold = []network.Gold{{Labels: make([]int, example.Words)}}
	}
	if work := watchStep(t, n, examples, graphs.TF32, aggregation.KL); work.Launched("tf32") == 0 {
		t.Errorf("launches %v", work.Launches)
	}
	if work := watchBatch(t, n.TargetIn(graphs.FP16), examples, cudatest.Options(t), network.Target); work.Downloads != 1 {
		t.Errorf("%d copies to the host for the cuts", work.Downloads)
	}
}

func TestProviderReadsEveryTaskAndLevelOnTheGPU(t *testing.T) {
	for job := range taskLabels {
		for _, level := range append(levels, aggregation.Max, aggregation.Vote) {
			for _, precision := range []graphs.Precision{graphs.FP32, graphs.FP16} {
				t.Run(fmt.Sprint(job, " ", level, " ", precision), func(t *testing.T) {
					n, options := testNetwork(job, level), cudatest.Options(t)
					n.Target.Precision = precision
					work := watchBatch(t, n, testExamples(n), options, everyPart...)
					if work.Downloads != len(everyPart) || work.Launched("tf32") > 0 || work.Launched("in fp32") == 0 {
						t.Errorf("%d copies to the host for %d parts; launches %v", work.Downloads, len(everyPart), work.Launches)
					}
					predictor, err := n.Predictor(t.Context(), options, task.NewDecoder(job, taskLabels[job], task.Viterbi), network.Target, network.Aggregated)
					must(t, err)
					must(t, predictor.Predict(t.Context(), testExamples(n)[8:10], func(int, network.Predicted) {}))
					must(t, predictor.Close())
				})
			}
		}
	}
}

func TestProviderRunsAnExportOnOneDevice(t *testing.T) {
	dir := t.TempDir()
	must(t, checkpointtest.Model{Hidden: testHidden, Labels: taskLabels[corpus.NER]}.Write(dir))
	model, err := checkpoint.Open(t.Context(), dir, nil)
	must(t, err)
	for _, precision := range []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8} {
		t.Run(string(precision), func(t *testing.T) {
			out := t.TempDir()
			must(t, model.Export(out, precision, graphs.InlineLimit))
			exported, err := checkpoint.Open(t.Context(), out, nil)
			must(t, err)
			n, err := network.Load(exported, "")
			must(t, err)
			options := runtime.Options{Device: runtime.Device{CUDA: true}}
			if precision != graphs.INT8 {
				options = cudatest.Options(t)
			}
			work := watchBatch(t, n, network.Examples([][]string{{"a", "bc"}, {"def"}}, exported), options, network.Target)
			if onGPU := work.Launched("")+work.Moves+work.Downloads > 0; onGPU == (precision == graphs.INT8) || work.Launched("tf32") > 0 {
				t.Errorf("the GPU did %+v", work)
			}
		})
	}
}

func TestProviderThatComputesNothingFailsFirstContact(t *testing.T) {
	const reason = "a forward pass in float32 differs from the CPU's"
	_, _, err := runtime.Select(t.Context(), "cuda", nil)
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("cuda gives error %v", err)
	}
	device, description, err := runtime.Select(t.Context(), "auto", nil)
	if err != nil || device.CUDA || !strings.Contains(description, reason) {
		t.Errorf("auto gives %v, %q, error %v", device, description, err)
	}
}

func TestProviderCheckSeesANodeOnTheCPU(t *testing.T) {
	dir := t.TempDir()
	options := runtime.Options{Device: runtime.Device{CUDA: true}, Profile: filepath.Join(dir, "profile")}
	n := testNetwork(corpus.NER, aggregation.Uniform)
	n.Target.Precision = graphs.INT8 // whose products the provider lacks
	watchBatch(t, n, testExamples(n), options, network.Target)
	strays, err := cudatest.Strays(dir)
	if all := strings.Join(strays, " "); err != nil || !strings.Contains(all, "MatMulInteger") || !strings.Contains(all, "MemcpyToHost") {
		t.Errorf("error %v, strays %v", err, strays)
	}
}

func TestProviderLaunchesLittleForABaseModel(t *testing.T) {
	config := checkpointtest.Config(768)
	config.Layers, config.Heads, config.Intermediate, config.PositionRows = 12, 12, 3072, 512
	weights := graphs.Tensors{}
	for name, shape := range config.Shapes() {
		weights[name] = graphs.Zeros(shape...)
	}
	for _, job := range []corpus.Task{corpus.NER, corpus.Dep} {
		t.Run(string(job), func(t *testing.T) {
			n := testNetwork(job, aggregation.Sub)
			examples, sources := testExamples(n), n.Sources
			sources.Initialize(config.Hidden)
			n.Sources, n.Target = nil, &encoder.Encoder{Config: config, Weights: maps.Clone(weights), Precision: graphs.FP16}
			maps.Copy(n.Target.Weights, n.Head().New(config.Hidden, len(taskLabels[job]), 1))
			expect := func(name string, work cudatest.Work, most int) {
				t.Logf("%s: %d launches, %d copies and fills", name, work.Launched(""), work.Moves+work.Downloads)
				if work.Launched("") > most || work.Launched("") < config.Layers {
					t.Errorf("%s may take %d launches", name, most)
				}
			}
			expect("a frozen batch", watchSource(t, n, examples), 150)
			ofAll := watchStep(t, n, examples, graphs.TF32, aggregation.KL)
			n.Sources, n.Target.Frozen = sources, config.Layers/3
			byDefault := watchStep(t, n, examples, graphs.TF32, aggregation.KL)
			most := map[corpus.Task]int{corpus.NER: 1200, corpus.Dep: 1300}[job]
			expect("a step of all layers", ofAll, most)
			expect("a default step of transfer", byDefault, most)
		})
	}
}
