package kernels

import (
	"math/rand/v2"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// agrees reports whether a set computes the operator's tiny case as the loops' definitions do.
func (o operator) agrees(set *loops.Set) bool {
	got, want := o.try(set), o.try(loops.Definition(set.Layout))
	for output := range o.outputs {
		if !near(got[output].floats(), want[output].floats()) {
			return false
		}
	}
	return true
}

func (o operator) try(set *loops.Set) []tensor {
	var host alone
	o.run(&call{Set: set, host: &host, in: o.example(&examples{set, rand.New(rand.NewPCG(1, 1))})})
	return host.outputs
}

// near leaves room for an element or two to round to the other int8.
func near(got, want []float32) bool {
	var distance, length float32
	for i := range want {
		distance += (got[i] - want[i]) * (got[i] - want[i])
		length += want[i] * want[i]
	}
	return distance <= 1e-6*length
}

// alone is a host without ONNX Runtime.
type alone struct{ outputs []tensor }

func (a *alone) allocate(_ int, dims []int) tensor {
	a.outputs = append(a.outputs, tensorOf(graphs.Zeros(dims...).Floats(), dims...))
	return a.outputs[len(a.outputs)-1]
}

func (*alone) employ(workers int, work func(worker int)) {
	for worker := range workers {
		work(worker)
	}
}

// examples makes inputs whose sizes are more than a vector, and not whole ones.
type examples struct {
	set    *loops.Set
	random *rand.Rand
}

const examplePieces, exampleWidth, exampleOutputs = 3, 42, 19

func (e *examples) normal(dims ...int) tensor {
	return tensorOf(graphs.Normal(e.random, 1, dims...).Floats(), dims...)
}

func vectorOf[E any](elements ...E) tensor { return tensorOf(elements, len(elements)) }

func withGradient(example func(*examples) []tensor) func(*examples) []tensor {
	return func(e *examples) []tensor { return append(example(e), e.states()...) }
}

func thrice(layer func(*examples) []tensor) func(*examples) []tensor {
	return func(e *examples) []tensor { return slices.Concat(layer(e), layer(e)[1:], layer(e)[1:]) }
}

func (e *examples) states() []tensor { return []tensor{e.normal(examplePieces, exampleWidth)} }
func (e *examples) lookup() []tensor { return append(e.states(), vectorOf[int64](2, 0, 2)) }
func (e *examples) mask() []tensor   { return append(e.states(), e.lookup()...) }
func (e *examples) norm() []tensor {
	return append(e.states(), e.states()[0], e.normal(exampleWidth), vectorOf[float32](1e-5))
}
func (e *examples) layerNorm() []tensor { return append(e.norm(), e.normal(exampleWidth)) }

func (e *examples) linear() []tensor {
	return append(e.states(), e.normal(exampleOutputs, exampleWidth), e.normal(exampleOutputs))
}

func (e *examples) packedLinear() []tensor {
	in := e.linear()
	in[1] = vectorOf(pack(e.set, graphs.NewTensor(in[1].floats(), in[1].dims...))...)
	return in
}

func (e *examples) linearGradient() []tensor {
	return append(e.linear()[:2], e.normal(examplePieces, exampleOutputs))
}

// attention has one window and two heads.
func (e *examples) attention() []tensor {
	windows, places := tensorOf([]int64{1, 1, 1}, 1, examplePieces), tensorOf([]int64{0, 2, 4, 1, 3, 5}, 1, 2, examplePieces)
	return []tensor{e.states()[0], e.states()[0], e.states()[0], windows, places}
}

func (e *examples) maskedAttention() []tensor {
	return append(e.attention(), e.normal(2, examplePieces), vectorOf[int64](0, 1, 1, 0, 0, 1))
}

func (e *examples) adamW() []tensor {
	second := e.normal(exampleWidth)
	for i, number := range second.floats() {
		second.floats()[i] = number * number
	}
	in := []tensor{e.normal(exampleWidth), e.normal(exampleWidth), second, e.normal(exampleWidth)}
	for _, scalar := range []float32{0.5, 0.3, 0.1, 0.9} {
		in = append(in, vectorOf(scalar))
	}
	return append(in, vectorOf[float32](0.9, 0.999))
}

func (e *examples) pairedAdamW() []tensor {
	in := e.adamW()
	return slices.Replace(in, 1, 3, vectorOf(graphs.PairMoments(in[1].floats(), in[2].floats())...))
}
