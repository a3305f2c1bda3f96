package graphs_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

func smallEncoder(precision graphs.Precision, frozen int) encoder.Encoder {
	config := checkpointtest.Config(128)
	config.Layers, config.PositionRows = 2, 100
	weights := checkpointtest.Weights(config, 0, 1)
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		if encoder.IsLarge(name) { // as large as a trained model's, so that attention is not all on one piece
			weights[name] = graphs.Normal(random, 0.05, weights[name].Dims...)
		}
	}
	return encoder.Encoder{Config: config, Weights: weights, Precision: precision, Frozen: frozen}
}

// sentencesOf makes each piece a word. Sentences of one length are the same.
func sentencesOf(config encoder.Config, lengths ...int) graphs.Tensors {
	var batch []subword.Sentence
	for _, length := range lengths {
		var window subword.Window
		for position := range int32(length) {
			window.Pieces = append(window.Pieces, (7*position+int32(length))%int32(config.Vocabulary))
			window.Firsts = append(window.Firsts, position)
		}
		batch = append(batch, subword.Sentence{window})
	}
	return config.Feed(subword.NewBatch(batch))
}

func TestAnEncoderInInt8DependsOnNeitherBatchNorThreads(t *testing.T) {
	runtimetest.EachSet(t, func(t *testing.T, options runtime.Options) {
		for _, frozen := range []int{0, 2} {
			e := smallEncoder(graphs.INT8, frozen)
			alone := runtimetest.FunctionWith(t, oneThread(options), e.Forward().Words)(sentencesOf(e.Config, 21))[0]
			together := runtimetest.FunctionWith(t, options, e.Forward().Words)(sentencesOf(e.Config, 70, 21, 3, 40))[0]
			if !slices.Equal(alone, together[70*e.Config.Hidden:][:len(alone)]) {
				t.Errorf("with %d frozen layers, the sentence's states change", frozen)
			}
			exact := runtimetest.FunctionWith(t, standard, smallEncoder(graphs.FP32, 0).Forward().Words)(sentencesOf(e.Config, 21))[0]
			if off := relativeError(alone, widen(exact)); !rounded(off, 0.03) {
				t.Errorf("with %d frozen layers, they are off by %g", frozen, off)
			}
		}
	})
}

func TestAnyOneKernelMayBeMissing(t *testing.T) {
	e, options := smallEncoder(graphs.INT8, 1), runtime.Options{Threads: 1}
	_, gradients := runtimetest.Gradients(e.Forward().Words.Column(3).Sum())
	squares := graphs.SumOfSquares(gradients[0])
	for _, gradient := range gradients[1:] {
		squares = squares.Add(graphs.SumOfSquares(gradient))
	}
	inputs := sentencesOf(e.Config, 9)
	want := widen(runtimetest.FunctionWith(t, standard, squares)(inputs)[0])
	for _, missing := range []string{
		"Int8Linear", "Int8LinearTriple", "Int8LinearGradient", "GeluInt8Linear", "GeluInt8LinearGradient", "Attention", "AttentionGradient",
		"AddLayerNorm", "AddLayerNormGradient", "Gelu", "GeluGradient", "SumRows",
	} {
		target := options.Target()
		target.Lacks = func(operator string) bool { return operator == missing }
		session, err := runtime.Open(t.Context(), target.Compile(graphs.Output{Name: "squares", Value: squares}), options)
		if err != nil {
			t.Fatal(missing, err)
		}
		got, err := session.Run(inputs)
		if err := errors.Join(err, session.Close()); err != nil {
			t.Fatal(missing, err)
		}
		if off := relativeError(got["squares"].Floats(), want); !(off < 0.03) {
			t.Errorf("without %s, the gradient's norm is off by %g", missing, off)
		}
	}
}

func TestKernelsFlushDenormalsOnEveryThread(t *testing.T) {
	runtimetest.EachSet(t, func(t *testing.T, options runtime.Options) {
		tiny := graphs.Parameter("x", graphs.Vector(slices.Repeat([]float32{1e-39}, 1<<21)...))
		if got := runtimetest.FunctionWith(t, options, tiny.Gelu())(nil)[0]; slices.Max(got) != 0 {
			t.Errorf("%g is left", slices.Max(got))
		}
	})
}
