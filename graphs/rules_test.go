package graphs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/runtimetest"
)

type (
	value  = graphs.Value
	shapes = [][]int
)

type ruleCase struct {
	name   string
	shapes shapes
	build  func(x []value) value
}

func indices(dims []int, elements ...int64) value {
	return graphs.Constant(graphs.NewTensor(elements, dims...))
}

func positive(x value) value { return x.Mul(x).Shift(0.5) }

func ruleCases() []ruleCase {
	cases := []ruleCase{
		{"Add", shapes{{2, 3, 4}, {3, 1}}, func(x []value) value { return x[0].Add(x[1]) }},
		{"Sub", shapes{{1, 4}, {3, 1}}, func(x []value) value { return x[0].Sub(x[1]) }},
		{"Mul", shapes{{4}, {2, 3, 4}}, func(x []value) value { return x[0].Mul(x[1]) }},
		{"Mul by itself", shapes{{3, 4}}, func(x []value) value { return x[0].Mul(x[0]) }},
		{"Div", shapes{{3, 4}, {3, 1}}, func(x []value) value { return x[0].Div(positive(x[1])) }},
		{"Exp", shapes{{3, 4}}, func(x []value) value { return x[0].Exp() }},
		{"Log", shapes{{3, 4}}, func(x []value) value { return positive(x[0]).Log() }},
		{"Sqrt", shapes{{3, 4}}, func(x []value) value { return positive(x[0]).Sqrt() }},
		{"Gelu", shapes{{3, 8}}, func(x []value) value { return x[0].Scale(2).Gelu() }},
		{"Softmax", shapes{{2, 3, 4}}, func(x []value) value { return x[0].Softmax() }},
		{"LogSoftmax", shapes{{3, 4}}, func(x []value) value { return x[0].LogSoftmax() }},
		{"SumLast", shapes{{2, 3, 4}}, func(x []value) value { return x[0].SumLast() }},
		{"Reshape", shapes{{3, 4}}, func(x []value) value { return x[0].Reshape(graphs.Fixed(2), graphs.Fixed(6)) }},
		{"Linear", shapes{{3, 4}, {5, 4}, {5}}, func(x []value) value { return x[0].Linear(x[1], x[2]) }},
		{"LayerNorm", shapes{{3, 6}, {6}, {6}}, func(x []value) value { return x[0].LayerNorm(x[1], x[2], 1e-5) }},
		{"Rows, repeated", shapes{{4, 3}}, func(x []value) value { return x[0].Rows(indices([]int{2, 3}, 2, 0, 2, 2, 3, 0)) }},
		{"Int8Linear", shapes{{3, 4}, {5, 4}, {5}}, func(x []value) value {
			return x[0].TrainedLinears(graphs.INT8, graphs.Dense{Weight: x[1], Bias: x[2]})[0]
		}},
		{"Mask", shapes{{3, 2}}, func(x []value) value {
			return graphs.Mask(x[0], graphs.Constant(graphs.NewTensor([]float32{0, 2, 2, 2}, 2, 2)), indices([]int{3}, 0, 1, 0))
		}},
		{"Attention", shapes{{4, 3}, {4, 3}, {4, 3}}, func(x []value) value { // two windows, and padding
			grid := graphs.NewGrid(indices([]int{1, 5}, 1, 1, 1, 2, 0), indices([]int{1, 1, 5}, 0, 1, 2, 3, 0), indices([]int{4, 1}, 0, 1, 2, 3), graphs.Packing{})
			return grid.Attention(x[0], x[1], x[2], nil, 0)
		}},
		{"JoinedAttention", shapes{{3, 4}, {4, 4}, {4}, {4, 4}, {4}, {4, 4}, {4}}, func(x []value) value { // two heads
			grid := graphs.NewGrid(indices([]int{1, 3}, 1, 1, 1), indices([]int{1, 2, 3}, 0, 2, 4, 1, 3, 5), indices([]int{3, 2}, 0, 3, 1, 4, 2, 5), graphs.Packing{})
			layers := []graphs.Dense{{Weight: x[1], Bias: x[2]}, {Weight: x[3], Bias: x[4]}, {Weight: x[5], Bias: x[6]}}
			projected := x[0].Scale(0.3).TrainedLinears(graphs.TF32, layers...)
			return grid.Attention(projected[0], projected[1], projected[2], nil, 0)
		}},
		{"Interleave", shapes{{4, 3}, {4, 3}}, func(x []value) value { return graphs.Interleave(2, x...) }},
		{"Flatten", shapes{{2, 3, 2}}, func(x []value) value { return x[0].Flatten() }},
		{"Stack", shapes{{3, 1}, {3, 1}}, func(x []value) value { return graphs.Stack(x[0], x[1], x[0]) }},
		{"Column", shapes{{3, 4}}, func(x []value) value { return x[0].Column(1) }},
	}
	for variant := range 8 {
		left, right, leading := variant&1 != 0, variant&2 != 0, [][]int{nil, {2, 2}}[variant/4]
		a, b := []int{3, 4}, []int{4, 5}
		if left {
			slices.Reverse(a)
		}
		if right {
			slices.Reverse(b)
		}
		cases = append(cases, ruleCase{
			fmt.Sprint("Product ", leading, left, right), shapes{slices.Concat(leading, a), slices.Concat(leading, b)},
			func(x []value) value { return graphs.Product(x[0], x[1], left, right) },
		})
	}
	return cases
}

func TestEveryRuleMatchesFiniteDifferences(t *testing.T) {
	tested := map[string]bool{}
	for _, c := range ruleCases() {
		random := rand.New(rand.NewPCG(1, 2))
		var x []value
		for i, dims := range c.shapes {
			x = append(x, graphs.Parameter(fmt.Sprint("x", i), graphs.Normal(random, 1, dims...)))
		}
		y := c.build(x)
		tested[y.Op()] = true
		if c.name == "Flatten" {
			y = y.Rows(indices([]int{6}, 0, 1, 2, 3, 4, 5)) // its rows are free until it runs
		}
		var dims []int
		for _, dim := range y.Shape() {
			dims = append(dims, dim.Size())
		}
		loss := y.Mul(graphs.Constant(graphs.Normal(random, 1, dims...))).Sum()
		t.Run(c.name, func(t *testing.T) { checkFiniteDifferences(t, loss, len(x)) })
	}
	for _, name := range graphs.RuleNames() {
		if !tested[name] {
			t.Errorf("the rule for %s has no case", name)
		}
	}
}

func checkFiniteDifferences(t *testing.T, loss value, wantParameters int) {
	const step = 1e-2
	parameters, gradients := runtimetest.Gradients(loss)
	if len(parameters) != wantParameters {
		t.Fatalf("%d gradients, want %d", len(parameters), wantParameters)
	}
	evaluate := runtimetest.FunctionWith(t, standard, loss)
	for p, gradient := range runtimetest.FunctionWith(t, standard, gradients...)(nil) {
		elements := parameters[p].Tensor().Floats()
		for i, at := range elements {
			elements[i] = at + step
			above := evaluate(nil)[0][0]
			elements[i] = at - step
			below := evaluate(nil)[0][0]
			elements[i] = at
			want := float64(above-below) / (2 * step)
			if !(math.Abs(float64(gradient[i])-want) <= 2e-3*(1+math.Abs(want))) {
				t.Errorf("%s[%d]: gradient %g, finite difference %g", parameters[p].Name(), i, gradient[i], want)
			}
		}
	}
}

func TestDetachStopsTheGradient(t *testing.T) {
	x, y := graphs.Parameter("x", graphs.Vector[float32](3)), graphs.Parameter("y", graphs.Vector[float32](5))
	parameters, gradients := runtimetest.Gradients(x.Mul(x.Mul(y).Detach()))
	if got := runtimetest.Function(t, gradients...)(nil); len(parameters) != 1 || got[0][0] != 15 {
		t.Errorf("gradients %v, want just [15] for x", got)
	}
}

func TestMistakesNameTheOperator(t *testing.T) {
	x := graphs.Parameter("x", graphs.Zeros(2, 3))
	for name, build := range map[string]func(){
		"no gradient rule for Max": func() { graphs.Gradients(x.AtLeast(0).Sum()) },
		"MatMul":                   func() { x.MatMul(x) },
		"Add":                      func() { x.Add(graphs.Constant(graphs.Zeros(2))) },
		"two values are named x": func() {
			graphs.Target{}.Compile(graphs.Output{Name: "y", Value: x.Add(graphs.Parameter("x", graphs.Zeros(3)))})
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.Contains(message, name) {
					t.Errorf("panic %q", message)
				}
			}()
			build()
		})
	}
}
