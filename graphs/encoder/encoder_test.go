package encoder_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

func newEncoder(config encoder.Config) encoder.Encoder {
	return encoder.Encoder{Config: config, Weights: checkpointtest.Weights(config, 0, 1)}
}

// sentences draws from few ids, so that they repeat. Every other piece starts a word.
func sentences(lengths ...int) []subword.Sentence {
	random := rand.New(rand.NewPCG(1, 1))
	var drawn []subword.Sentence
	for _, length := range lengths {
		var window subword.Window
		for position := range int32(length) {
			if window.Pieces = append(window.Pieces, 100+random.Int32N(20)); position%2 == 1 {
				window.Firsts = append(window.Firsts, position)
			}
		}
		drawn = append(drawn, subword.Sentence{window})
	}
	return drawn
}

func lossOf(e encoder.Encoder) graphs.Value {
	states := e.Forward()
	direction := graphs.Constant(graphs.Normal(rand.New(rand.NewPCG(2, 2)), 1, e.Config.Hidden))
	return states.Words.Mul(direction).Sum().Add(states.Sentences.Mul(direction).Sum())
}

func TestASentenceDoesNotDependOnItsBatch(t *testing.T) {
	e := newEncoder(checkpointtest.Config(16))
	states := e.Forward()
	run := runtimetest.Function(t, states.Words, states.Sentences)
	batch := sentences(5, 30, 7, 3, 12, 21)
	alone := make([][]float32, 2)
	for _, sentence := range batch {
		for part, elements := range run(e.Config.Feed(subword.NewBatch([]subword.Sentence{sentence}))) {
			alone[part] = append(alone[part], elements...)
		}
	}
	if difference := cmp.Diff(alone, run(e.Config.Feed(subword.NewBatch(batch))), cmpopts.EquateApprox(0, 1e-5)); difference != "" {
		t.Error(difference)
	}
}

// The batch has padding and shared rows, and dropout is on with fixed masks.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	e := newEncoder(checkpointtest.Config(16))
	e.Dropout = graphs.NewDropout(1, 32)
	loss := lossOf(e)
	inputs := e.Config.Feed(subword.NewBatch(sentences(5, 12, 4, 9)))
	e.Dropout.Feed(inputs, 0)
	evaluate := runtimetest.Function(t, loss)
	parameters, gradients := runtimetest.Gradients(loss)
	if want := len(e.Weights) - e.Config.Layers; len(parameters) != want { // all but the keys' biases
		t.Errorf("%d gradients, want %d", len(parameters), want)
	}
	for p, gradient := range runtimetest.Function(t, gradients...)(inputs) {
		norm := 0.0
		for _, g := range gradient {
			norm = math.Hypot(norm, float64(g))
		}
		// The slope along a right gradient is its norm.
		step := min(0.3, 0.03/math.Sqrt(norm))
		elements := parameters[p].Tensor().Floats()
		original := slices.Clone(elements)
		moved := func(by float64) float64 {
			defer copy(elements, original)
			for i := range elements {
				elements[i] += float32(by/norm) * gradient[i]
			}
			return float64(evaluate(inputs)[0][0])
		}
		if slope := (moved(step) - moved(-step)) / (2 * step); !(math.Abs(slope-norm) < 0.01*norm) {
			t.Errorf("%s: slope %g, gradient's norm %g", parameters[p].Name(), slope, norm)
		}
	}
}

// Only wide tensors are split between threads, and only repeated ids make their sums meet.
func TestAFullWidthStepOnTwoThreadsIsRepeatable(t *testing.T) {
	config := checkpointtest.Config(768)
	config.Layers, config.Heads, config.Intermediate = 1, 12, 3072
	e := newEncoder(config)
	e.Dropout = graphs.NewDropout(1, 768)
	parameters, gradients := runtimetest.Gradients(lossOf(e))
	inputs := config.Feed(subword.NewBatch(sentences(slices.Repeat([]int{30, 11, 18, 25}, 4)...)))
	e.Dropout.Feed(inputs, 0)
	run := runtimetest.FunctionWith(t, runtime.Options{Threads: 2, Standard: true}, gradients...)
	first := run(inputs)
	for repeat := range 20 {
		for p, gradient := range run(inputs) {
			if !slices.Equal(gradient, first[p]) {
				t.Fatalf("run %d: the gradient of %s changed", repeat+2, parameters[p].Name())
			}
		}
	}
}

func TestFrozenLayersGetNoGradient(t *testing.T) {
	e := newEncoder(checkpointtest.Config(16))
	e.Frozen = 1
	parameters, _ := runtimetest.Gradients(lossOf(e))
	if len(parameters) != 15 || slices.ContainsFunc(parameters, func(p graphs.Value) bool { return !strings.Contains(p.Name(), "layer.1.") }) {
		t.Errorf("%d gradients, want those of layer 1", len(parameters))
	}
}

func TestUsedRowsGiveTheGradientOfTheFullTable(t *testing.T) {
	full := newEncoder(checkpointtest.Config(16))
	batch := sentences(9, 14)
	tableGradient := func(e encoder.Encoder, inputs graphs.Tensors) []float32 {
		parameters, gradients := runtimetest.Gradients(lossOf(e))
		at := slices.IndexFunc(parameters, func(p graphs.Value) bool { return p.Name() == encoder.PieceTable })
		return runtimetest.Function(t, gradients[at])(inputs)[0]
	}
	inputs := full.Config.Feed(subword.NewBatch(batch))
	want := tableGradient(full, inputs)

	table := full.Weights[encoder.PieceTable]
	used, err := encoder.NewUsedRows(table, batch)
	if err != nil {
		t.Fatal(err)
	}
	small := encoder.Encoder{Config: full.Config, Weights: maps.Clone(full.Weights)}
	small.Weights[encoder.PieceTable] = used.Table
	used.Renumber(inputs)
	copy(used.Table.Floats(), tableGradient(small, inputs))
	clear(table.Floats())
	used.WriteBack()
	if used.Table.Dims[0] > 20 || !slices.Equal(table.Floats(), want) {
		t.Errorf("the gradient of %d used rows differs from that of the table", used.Table.Dims[0])
	}
}

func TestParseConfigReportsAllThatIsUnsupported(t *testing.T) {
	for content, wants := range map[string][]string{
		`{"model_type": "deberta-v2"}`: {"deberta-v2", "xlm-roberta", "tools/export.py"},
		`{"model_type": "bert", "hidden_act": "relu", "position_embedding_type": "relative_key", "num_attention_heads": 0}`: {
			"relu", "relative_key", "not positive",
		},
	} {
		_, err := encoder.ParseConfig([]byte(content))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: error %v lacks %q", content, err, want)
			}
		}
	}
}
