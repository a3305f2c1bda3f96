package graphs_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

// How far int8 is from the exact product depends on the instruction set, the depth and, for a small result,
// on chance. So this test bounds no such error. It rounds the operands itself, in float64, and expects their product.
func TestInt8TrainingGivesTheProductsOfRoundedOperands(t *testing.T) {
	runtimetest.EachSet(t, int8TrainingGivesRoundedProducts)
}

func int8TrainingGivesRoundedProducts(t *testing.T, fused runtime.Options) {
	rapid.Check(t, func(r *rapid.T) {
		x, weight, g := layer(r)
		for row := range slices.Chunk(g.Floats(), g.Dims[1]) { // so that none is short enough to be left out
			blas32.Scal(1e-3/blas32.Nrm2(blas32.Vector{N: len(row), Inc: 1, Data: row}), blas32.Vector{N: len(row), Inc: 1, Data: row})
		}
		y := graphs.Parameter("x", x).TrainedLinears(graphs.INT8, graphs.Dense{Weight: graphs.Parameter("w", weight), Bias: graphs.Parameter("b", graphs.Zeros(weight.Dims[0]))})[0]
		_, values := runtimetest.Gradients(y.Mul(graphs.Constant(g)).Sum().Scale(1e4))
		values = append(values, y, graphs.SumOfSquares(values[1]))
		got := runtimetest.FunctionWith(t, fused, values...)(nil)
		forX, forWeight, forBias, result, squaredNorm := got[0], got[1], got[2], got[3], got[4]

		var forY mat.Dense
		forY.Scale(1e4, matrix(g))
		leftStep, rightStep := stepsOf(fused.Kernels)
		for _, product := range []struct {
			name        string
			got         []float32
			left, right mat.Matrix
		}{
			{"the result", result, rotated(matrix(x)), rotated(matrix(weight))},
			{"the input's gradient", forX, &forY, matrix(weight).T()},
			{"the weight's gradient", forWeight, forY.T(), matrix(x).T()},
		} {
			if err := checkProduct(t, product.got, roundRows(product.left, leftStep), roundRows(product.right, rightStep)); err != nil {
				r.Fatalf("in %s, %v", product.name, err)
			}
		}
		ones := mat.NewDense(1, g.Dims[0], slices.Repeat([]float64{1}, g.Dims[0]))
		if off := relativeError(forBias, multiplied(ones, &forY)); !(off < 1e-5) {
			r.Fatalf("the bias's gradient is off by %g", off)
		}
		if off := relativeError(squaredNorm, []float64{floats.Dot(widen(forWeight), widen(forWeight))}); !(off < 1e-4) {
			r.Fatalf("the squared norm of the weight's gradient is off by %g", off)
		}
		if alone := runtimetest.FunctionWith(t, oneThread(fused), values...)(nil); !slices.EqualFunc(got, alone, slices.Equal) {
			r.Fatal("the result depends on the threads")
		}
	})
}

// rotated pads each row with zeros to whole runs of 128, and multiplies each run by the orthogonal Hadamard matrix.
func rotated(m *mat.Dense) *mat.Dense {
	const run = 128
	hadamard := mat.NewDense(run, run, nil)
	hadamard.Apply(func(i, j int, _ float64) float64 {
		return math.Pow(-1, float64(bits.OnesCount(uint(i&j)))) / math.Sqrt(run)
	}, hadamard)
	rows, width := m.Dims()
	runs := (width + run - 1) / run
	padded := mat.NewDense(rows, runs*run, nil)
	padded.Copy(m)
	return mat.NewDense(rows, runs*run, multiplied(mat.NewDense(rows*runs, run, padded.RawMatrix().Data), hadamard))
}

// stepRule gives the step to whose multiples a row is rounded.
type stepRule func(row []float64) float64

// stepsOf gives an instruction set's rules for the two operands of a product. With VNNI, a row need only fit in bytes.
// AVX2 sums in 16 bits. So two neighbours on the right, which each meet a byte of up to 255, must fit in one byte
// together. And the lengths of two halves, with the 2 that rounding may add to each, must multiply to less than 2¹⁵.
func stepsOf(set string) (left, right stepRule) {
	if set != "avx2" {
		return byteStep, byteStep
	}
	left = func(row []float64) float64 { return max(byteStep(row), longestHalf(row)/210) }
	right = func(row []float64) float64 { return max(largestPair(row)/127, longestHalf(row)/152) }
	return left, right
}

func byteStep(row []float64) float64 { return floats.Norm(row, math.Inf(1)) / 127 }

func largestPair(row []float64) (largest float64) {
	for pair := range slices.Chunk(row, 2) {
		largest = max(largest, floats.Norm(pair, 1))
	}
	return largest
}

// longestHalf is the largest norm of the numbers that AVX2 sums together: every other pair of a block of 32.
func longestHalf(row []float64) (longest float64) {
	for block := range slices.Chunk(row, 32) {
		var squares [2]float64
		for k, number := range block {
			squares[k/2%2] += number * number
		}
		longest = max(longest, math.Sqrt(squares[0]), math.Sqrt(squares[1]))
	}
	return longest
}

// roundedRows is a matrix as whole numbers of each row's step.
type roundedRows struct {
	wholes []float32 // [rows, depth]
	depth  int
	steps  []float64
	ties   [][]int // the places in each row that float32 may round the other way
}

func roundRows(m mat.Matrix, stepOf stepRule) roundedRows {
	const nearTie = 1e-4 // 13 units in float32's last place, at 127
	rows, depth := m.Dims()
	r := roundedRows{wholes: make([]float32, rows*depth), depth: depth, steps: make([]float64, rows), ties: make([][]int, rows)}
	row := make([]float64, depth)
	for i := range rows {
		r.steps[i] = stepOf(mat.Row(row, i, m))
		for k, number := range row {
			inSteps := number / r.steps[i]
			whole := math.Round(inSteps)
			r.wholes[i*depth+k] = float32(whole)
			if math.Abs(inSteps-whole) > 0.5-nearTie {
				r.ties[i] = append(r.ties[i], k)
			}
		}
	}
	return r
}

// slack is the most that a sum with this row can move, if the other operand has ties at these places.
func (r roundedRows) slack(row int, ties []int) (total float64) {
	for _, k := range ties {
		total += math.Abs(float64(r.wholes[row*r.depth+k])) + 1
	}
	return total
}

// sums gives left · rightᵀ from ONNX Runtime's own product, which is quick, and exact for whole numbers below 2²⁴.
func sums(t *testing.T, left, right roundedRows) []float32 {
	a := graphs.Parameter("left", graphs.NewTensor(left.wholes, len(left.steps), left.depth))
	b := graphs.Parameter("right", graphs.NewTensor(right.wholes, len(right.steps), right.depth))
	return runtimetest.FunctionWith(t, oneThread(standard), a.Linear(b, graphs.Constant(graphs.Zeros(len(right.steps)))))(nil)[0]
}

// checkProduct expects each element of left · rightᵀ to float32's precision, but for what the ties leave open.
func checkProduct(t *testing.T, got []float32, left, right roundedRows) error {
	for at, want := range widen(sums(t, left, right)) {
		i, j := at/len(right.steps), at%len(right.steps)
		sum := float64(got[at]) / (left.steps[i] * right.steps[j])
		allowed := 2e-6*math.Abs(want) + left.slack(i, right.ties[j]) + right.slack(j, left.ties[i])
		if !(math.Abs(sum-want) <= allowed) {
			return fmt.Errorf("element (%d, %d) is %g steps, not %g", i, j, sum, want)
		}
	}
	return nil
}
