package graphs_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
}

var standard = runtime.Options{Threads: 2, Standard: true}

func oneThread(options runtime.Options) runtime.Options {
	options.Threads = 1
	return options
}

// eachWay runs a test on the standard operators too.
func eachWay(t *testing.T, test func(*testing.T, runtime.Options)) {
	t.Run("standard", func(t *testing.T) { test(t, standard) })
	runtimetest.EachSet(t, test)
}

// rounded reports whether an error is that of int8. One that is smaller means that float32 ran instead.
func rounded(off, bound float64) bool { return 1e-3 < off && off < bound }

func widen(numbers []float32) []float64 {
	wide := make([]float64, len(numbers))
	for i, number := range numbers {
		wide[i] = float64(number)
	}
	return wide
}

func matrix(t graphs.Tensor) *mat.Dense { return mat.NewDense(t.Dims[0], t.Dims[1], widen(t.Floats())) }

func multiplied(a, b mat.Matrix) []float64 {
	var product mat.Dense
	product.Mul(a, b)
	return product.RawMatrix().Data
}

// relativeError is NaN for a result that is.
func relativeError(got []float32, want []float64) float64 {
	return floats.Distance(widen(got), want, 2) / (floats.Norm(want, 2) + 1e-3)
}

// An encoder in training uses every float32 kernel. Its sizes here are seldom whole vectors, tiles or bands.
func TestKernelsEqualTheirDefinitionsOnAnyThreads(t *testing.T) {
	runtimetest.EachSet(t, kernelsEqualTheirDefinitions)
}

func kernelsEqualTheirDefinitions(t *testing.T, fused runtime.Options) {
	rapid.Check(t, func(r *rapid.T) {
		heads := rapid.IntRange(1, 3).Draw(r, "heads")
		config := checkpointtest.Config(heads * rapid.IntRange(4, 70).Draw(r, "head width"))
		config.Heads, config.Layers, config.PositionRows, config.Vocabulary = heads, 1, 100, 600
		e := encoder.Encoder{Config: config, Weights: checkpointtest.Weights(config, 0, 1)}
		if rapid.Bool().Draw(r, "dropout") {
			e.Dropout = graphs.NewDropout(1, 256)
		}
		random := rand.New(rand.NewPCG(1, 1))
		var batch []subword.Sentence
		for _, length := range rapid.SliceOfN(rapid.IntRange(1, 100), 1, 6).Draw(r, "lengths") {
			var window subword.Window
			for position := range int32(length) {
				window.Pieces, window.Firsts = append(window.Pieces, 25*random.Int32N(24)), append(window.Firsts, position)
			}
			batch = append(batch, subword.Sentence{window})
		}
		words := e.Forward().Words
		_, values := runtimetest.Gradients(words.Gelu().Mul(graphs.Constant(graphs.Normal(random, 1, config.Hidden))).Sum())
		values = append(values, words)
		inputs := config.Feed(subword.NewBatch(batch))
		e.Dropout.Feed(inputs, 3)

		got := runtimetest.FunctionWith(t, fused, values...)(inputs)
		alone := runtimetest.FunctionWith(t, oneThread(fused), values...)(inputs)
		for i, want := range runtimetest.FunctionWith(t, standard, values...)(inputs) {
			if off := relativeError(got[i], widen(want)); !(off < 2e-4) {
				r.Fatalf("value %d is off by %g", i, off)
			}
			if off := relativeError(got[i], widen(alone[i])); !(off < 1e-5) { // the runtime's own products may split sums
				r.Fatalf("value %d changes by %g with the threads", i, off)
			}
		}
	})
}

// layer draws the operands of a dense layer, in sizes on both sides of every tile, strip and block.
func layer(r *rapid.T) (x, weight, g graphs.Tensor) {
	size := rapid.OneOf(rapid.IntRange(8, 70), rapid.IntRange(120, 420), rapid.Just(1300))
	rows, in, out := size.Draw(r, "rows"), size.Draw(r, "in"), size.Draw(r, "out")
	random := rand.New(rand.NewPCG(1, 1))
	return graphs.Normal(random, 1, rows, in), graphs.Normal(random, 0.05, out, in), graphs.Normal(random, 1e-4, rows, out)
}

func frozenLayer(t *testing.T, options runtime.Options, precision graphs.Precision, weight graphs.Tensor) func(x graphs.Tensor) []float32 {
	x := graphs.Input("x", graphs.Float32, graphs.Free("rows"), graphs.Fixed(weight.Dims[1]))
	bias := graphs.Constant(graphs.Zeros(weight.Dims[0]))
	run := runtimetest.FunctionWith(t, options, x.FrozenLinear(precision, graphs.Parameter("w", weight), bias))
	return func(x graphs.Tensor) []float32 { return run(graphs.Tensors{"x": x})[0] }
}

func TestAFrozenLayerRoundsEachRowOnItsOwn(t *testing.T) { eachWay(t, frozenLayerRoundsEachRow) }

func frozenLayerRoundsEachRow(t *testing.T, options runtime.Options) {
	rapid.Check(t, func(r *rapid.T) {
		x, weight, _ := layer(r)
		first := graphs.NewTensor(x.Floats()[:2*x.Dims[1]], 2, x.Dims[1])
		floatsOfLast := x.Floats()[len(x.Floats())-x.Dims[1]:]
		for i := range floatsOfLast {
			floatsOfLast[i] *= 1000 // with one scale for the batch, nothing would be left of the other rows
		}
		want := multiplied(matrix(first), matrix(weight).T())
		for precision, bound := range map[graphs.Precision]float64{graphs.FP16: 1e-3, graphs.INT8: 0.03} {
			run := frozenLayer(t, options, precision, weight)
			together := run(x)[:len(want)]
			if off := relativeError(together, want); !(off < bound) || precision == graphs.INT8 && !rounded(off, bound) {
				r.Fatalf("%s is off by %g", precision, off)
			}
			if precision == graphs.INT8 && !slices.Equal(together, run(first)) {
				r.Fatal("a row depends on its batch")
			}
		}
	})
}

func TestAVeryLargeFeatureDoesNotDrownTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, weight := graphs.Normal(random, 1, 1, 256), graphs.Normal(random, 1, 256, 256)
	x.Floats()[7] = 100
	for row := range 256 {
		weight.Floats()[row*256+7] = 0
	}
	// Unrotated, the other features would be rounded to steps of 100/127, an error of 0.23.
	eachWay(t, func(t *testing.T, options runtime.Options) {
		got := frozenLayer(t, options, graphs.INT8, weight)(x)
		if off := relativeError(got, multiplied(matrix(x), matrix(weight).T())); !(off < 0.12) {
			t.Errorf("off by %g", off)
		}
	})
}

func TestInt8KeepsANumberThatIsNotFinite(t *testing.T) {
	eachWay(t, func(t *testing.T, options runtime.Options) {
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			for operand := range 2 {
				random := rand.New(rand.NewPCG(1, 1))
				operands := []graphs.Tensor{graphs.Normal(random, 1, 3, 64), graphs.Normal(random, 1, 5, 64)}
				operands[operand].Floats()[9] = float32(bad)
				if got := frozenLayer(t, options, graphs.INT8, operands[1])(operands[0]); math.Abs(float64(got[0])) < math.Inf(1) {
					t.Errorf("%g in operand %d became %g", bad, operand, got[0])
				}
			}
		}
	})
}
