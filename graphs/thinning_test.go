package graphs_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

// int8Gradients returns those of a layer's input, weight and bias, where g is that of its result.
func int8Gradients(t *testing.T, options runtime.Options, x, weight, g graphs.Tensor) (forX, forWeight, forBias []float32) {
	dense := graphs.Dense{Weight: graphs.Parameter("w", weight), Bias: graphs.Parameter("b", graphs.Zeros(weight.Dims[0]))}
	_, values := runtimetest.Gradients(graphs.Parameter("x", x).TrainedLinears(graphs.INT8, dense)[0].Mul(graphs.Constant(g)).Sum())
	got := runtimetest.FunctionWith(t, options, values...)(nil)
	return got[0], got[1], got[2]
}

// Thinning may add a sixteenth to the squared length, which is an error of a quarter. Rounding adds 0.03.
func TestThinningKeepsTheLongRowsAndAddsLittleVariance(t *testing.T) {
	runtimetest.EachSet(t, func(t *testing.T, options runtime.Options) {
		rapid.Check(t, func(r *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 1))
			rows, skew := rapid.IntRange(100, 400).Draw(r, "rows"), rapid.Float64Range(1, 4).Draw(r, "skew")
			x, weight, g := graphs.Normal(random, 1, rows, 40), graphs.Normal(random, 1, 50, 40), graphs.Normal(random, 1, rows, 50)
			for row := range slices.Chunk(g.Floats(), 50) {
				scale := float32(math.Exp(skew * random.NormFloat64()))
				for i := range row {
					row[i] *= scale
				}
			}
			forX, forWeight, _ := int8Gradients(t, options, x, weight, g)
			if off := relativeError(forWeight, multiplied(matrix(g).T(), matrix(x))); !(off < 0.28) {
				r.Fatalf("the weight's gradient is off by %g", off)
			}
			want, leftOut, usual := multiplied(matrix(g), matrix(weight)), 0, mat.Norm(matrix(g), 2)/math.Sqrt(float64(rows))
			for row := range rows {
				got := forX[row*40:][:40]
				if floats.Norm(widen(got), 2) == 0 {
					leftOut++
				}
				if off := relativeError(got, want[row*40:][:40]); floats.Norm(matrix(g).RawRowView(row), 2) > 0.51*usual && !(off < 0.05) {
					r.Fatalf("the long row %d is off by %g", row, off)
				}
			}
			if leftOut < rows/10 {
				r.Fatalf("only %d of %d rows were left out", leftOut, rows)
			}
		})
	})
}

func TestManyShortRowsThatAgreeKeepTheirSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, weight, g := graphs.Normal(random, 1, 1001, 8), graphs.Normal(random, 1, 2, 8), graphs.Zeros(1001, 2)
	g.Floats()[0] = 300
	for row := 1; row <= 1000; row++ {
		g.Floats()[2*row+1] = 0.25
	}
	runtimetest.EachSet(t, func(t *testing.T, options runtime.Options) {
		// A kept row stands for 19 of them.
		if _, _, forBias := int8Gradients(t, options, x, weight, g); forBias[0] != 300 || math.Abs(float64(forBias[1])-250) > 5 {
			t.Errorf("the columns sum to %v", forBias)
		}
	})
}
