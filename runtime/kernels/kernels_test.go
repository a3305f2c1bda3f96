package kernels

import (
	"flag"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// make test prints this test's log.
func TestEverySetOfThisCPUIsTaken(t *testing.T) {
	for _, set := range append(Sets(), Off) {
		if choice, err := Choose(set); err != nil || choice.String() != set || choice.Target().Kernels != (set != Off) {
			t.Errorf("%s gives %v, error %v", set, choice, err)
		}
	}
	t.Log("instruction sets tested:", strings.Join(append(Sets(), "the standard operators"), ", "))
}

func TestAnUnknownSetIsRefused(t *testing.T) {
	if _, err := Choose("sse"); err == nil || !strings.Contains(err.Error(), "avx2") {
		t.Errorf("error %v", err)
	}
}

func TestAnOperatorThatDiffersStepsDownAlone(t *testing.T) {
	layout := loops.Layout{Lanes: 8}
	fast, slow := loops.Definition(layout), loops.Definition(layout)
	fast.Name, slow.Name = "fast", "slow"
	fast.GeluGradient = func(forX, _, g []float32) { copy(forX, g) }
	fast.AdamW = func(_, _, _, _ []float32, _, _, _, _, _, _ float32) {}
	slow.AdamW = fast.AdamW

	choice := choose([]*loops.Set{fast, slow})
	if got := choice.String(); got != "fast, AdamW off, GeluGradient slow, GeluInt8LinearGradient slow" {
		t.Errorf("the choice is %q", got)
	}
	if target := choice.Target(); !target.Lacks("AdamW") || target.Lacks("GeluGradient") {
		t.Error("graphs are not told which operator is missing")
	}
}

// Operands that are alike and of one magnitude, in stretches, give the largest sums that their scales allow.
func TestNoProductOverflows(t *testing.T) {
	for _, set := range loops.Supported() {
		t.Run(set.Name, rapid.MakeCheck(func(r *rapid.T) {
			size := rapid.IntRange(1, 140).Draw(r, "size")
			shape := rapid.SliceOfN(rapid.SampledFrom([]float32{1, -1, 0, 0.51, 0.99}), 1, 9).Draw(r, "shape")
			length := rapid.SampledFrom([]int{1, 2, 4, 32}).Draw(r, "stretch")
			magnitude := rapid.SampledFrom([]float32{1, 1e-7, 1e7}).Draw(r, "magnitude")
			square, random := graphs.Zeros(size, size).Floats(), rand.New(rand.NewPCG(1, 1))
			for i := range square {
				noise := 1 + random.Float32()/100
				square[i] = shape[i/size/length%len(shape)] * shape[i%size/length%len(shape)] * magnitude * noise
			}
			x := tensorOf(square, size, size)
			for _, c := range []struct {
				run func(*call)
				in  []tensor
			}{{linear{}.gradient, []tensor{x, x, x}}, {linear{}.run, []tensor{x, x, vectorOf(make([]float32, size)...)}}} {
				var got, exact alone
				c.run(&call{Set: set, host: &got, in: c.in})
				definition := *set
				definition.Int8Tiles = loops.Definition(set.Layout).Int8Tiles
				c.run(&call{Set: &definition, host: &exact, in: c.in})
				for output := range min(len(got.outputs), 2) {
					for i, want := range exact.outputs[output].floats() {
						if number := got.outputs[output].floats()[i]; !(math.Abs(float64(number-want)) <= 1e-6*math.Abs(float64(want))) {
							r.Fatalf("element %d of output %d is %g, not %g", i, output, number, want)
						}
					}
				}
			}
		}))
	}
}
