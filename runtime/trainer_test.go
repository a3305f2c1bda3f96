package runtime_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// openTrainer minimizes scale · Σ w²/2, whose gradient is scale · w.
func openTrainer(t *testing.T, options runtime.Options, optimizer graphs.AdamW, weights graphs.Tensors) *runtime.Trainer {
	a, b := weights.Parameter("a"), weights.Parameter("b")
	loss := a.Mul(a).Sum().Add(b.Mul(b).Sum()).Scale(0.5).Mul(graphs.ScalarInput("scale"))
	trainer, err := runtime.OpenTrainer(t.Context(), optimizer.Minimize(loss, options.Target()), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = trainer.Close() })
	return trainer
}

var paths = map[string]runtime.Options{
	"default":  {Threads: 2},
	"standard": {Threads: 2, Standard: true},
	"resident": {Threads: 2, LikeGPU: true},
}

func TestTrainerFollowsTheTextbookAdamW(t *testing.T) {
	for name, options := range paths {
		t.Run(name, func(t *testing.T) { checkAdamW(t, options, "") })
		t.Run(name+", one weight clipped apart", func(t *testing.T) { checkAdamW(t, options, "b") })
	}
}

func TestResidentWeightsStayOnTheDeviceUntilFetched(t *testing.T) {
	const large = 5 << 20 // more than one copy holds
	weights := graphs.Tensors{"a": graphs.Vector(slices.Repeat([]float32{1}, large)...), "b": graphs.Vector[float32](2)}
	trainer := openTrainer(t, paths["resident"], graphs.AdamW{MaxNorm: 1e9, Group: func(graphs.Value) (float64, float64) { return 0.5, 0 }}, weights)
	clear(weights["a"].Floats())
	loss, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector[float32](1)}, 0, 1)
	if err != nil || loss != large/2+2 || weights["b"].Floats()[0] != 2 {
		t.Fatalf("loss %g, error %v, the host's weight %v", loss, err, weights["b"].Floats())
	}
	err = trainer.Fetch()
	if a := weights["a"].Floats(); err != nil || slices.Min(a) < 0.499 || slices.Max(a) > 0.501 {
		t.Errorf("error %v, weights from %g to %g", err, slices.Min(a), slices.Max(a))
	}
}

func checkAdamW(t *testing.T, options runtime.Options, apart string) {
	const maxNorm, steps = 300, 12
	random := rand.New(rand.NewPCG(1, 1))
	// "a" spans several blocks and ends inside one.
	weights := graphs.Tensors{"a": graphs.Normal(random, 1, 900, 777), "b": graphs.Normal(random, 1, 5)}
	rates, decays := map[string]float64{"a": 0.01, "b": 0.1}, map[string]float64{"a": 0.5}
	trainer := openTrainer(t, options, graphs.AdamW{
		MaxNorm: maxNorm,
		Apart:   func(p graphs.Value) bool { return p.Name() == apart },
		Group:   func(p graphs.Value) (float64, float64) { return rates[p.Name()], decays[p.Name()] },
	}, weights)

	type state struct{ w, m, v float64 }
	want := map[string][]state{}
	for name, tensor := range weights {
		for _, w := range tensor.Floats() {
			want[name] = append(want[name], state{w: float64(w)})
		}
	}
	schedule := graphs.Schedule{Warmup: 3, Steps: steps}
	for step := range steps {
		scale := []float64{1, 0.125}[step%2] // clipped, then not
		if _, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector(float32(scale))}, step, schedule.At(step)); err != nil {
			t.Fatal(err)
		}
		squares := map[bool]float64{}
		for name, states := range want {
			for _, s := range states {
				squares[name == apart] += scale * s.w * scale * s.w
			}
		}
		for name, states := range want {
			rate, clip := rates[name]*schedule.At(step), min(1, maxNorm/math.Sqrt(squares[name == apart]))
			for i, s := range states {
				g := clip * scale * s.w
				s.m, s.v = 0.9*s.m+0.1*g, 0.999*s.v+0.001*g*g
				m, v := s.m/(1-math.Pow(0.9, float64(step+1))), s.v/(1-math.Pow(0.999, float64(step+1)))
				s.w = s.w*(1-rate*decays[name]) - rate*m/(math.Sqrt(v)+1e-6)
				states[i] = s
			}
		}
	}
	if err := trainer.Fetch(); err != nil {
		t.Fatal(err)
	}
	for name, states := range want {
		for i, s := range states {
			if got := float64(weights[name].Floats()[i]); !(math.Abs(got-s.w) < 1e-5) {
				t.Fatalf("%s[%d] = %g, want %g", name, i, got, s.w)
			}
		}
	}
}

func TestAStepThatIsNotFiniteChangesNoWeight(t *testing.T) {
	for name, options := range paths {
		for _, scale := range []float64{math.NaN(), math.Inf(1), 1e30} { // the last overflows only the gradients' norm
			weights := graphs.Tensors{"a": graphs.Vector[float32](1), "b": graphs.Vector[float32](2)}
			trainer := openTrainer(t, options, graphs.AdamW{MaxNorm: 1, Group: func(graphs.Value) (float64, float64) { return 1, 1 }}, weights)
			_, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector(float32(scale))}, 0, 1)
			if !errors.Is(err, runtime.ErrNotFinite) || trainer.Fetch() != nil || weights["a"].Floats()[0] != 1 {
				t.Errorf("%s, scale %g: error %v, weight %v", name, scale, err, weights["a"].Floats())
			}
		}
	}
}

func TestAnOverflowAmongTheWeightsClippedApartStopsTheStepToo(t *testing.T) {
	weights := graphs.Tensors{"a": graphs.Vector[float32](0), "b": graphs.Vector[float32](2)}
	trainer := openTrainer(t, paths["default"], graphs.AdamW{
		MaxNorm: 1,
		Apart:   func(p graphs.Value) bool { return p.Name() == "b" },
		Group:   func(graphs.Value) (float64, float64) { return 1, 1 },
	}, weights)
	_, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector[float32](1e30)}, 0, 1)
	if !errors.Is(err, runtime.ErrNotFinite) || weights["b"].Floats()[0] != 2 {
		t.Errorf("error %v, weight %v", err, weights["b"].Floats())
	}
}

func TestScheduleWarmsUpThenDecays(t *testing.T) {
	var got []float64
	for step := range 6 {
		got = append(got, graphs.Schedule{Warmup: 2, Steps: 6}.At(step))
	}
	if want := []float64{0.5, 1, 1, 0.75, 0.5, 0.25}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
