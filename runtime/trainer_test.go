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
func openTrainer(t *testing.T, optimizer graphs.AdamW, weights graphs.Tensors) *runtime.Trainer {
	a, b := weights.Parameter("a"), weights.Parameter("b")
	loss := a.Mul(a).Sum().Add(b.Mul(b).Sum()).Scale(0.5).Mul(graphs.ScalarInput("scale"))
	trainer, err := runtime.OpenTrainer(t.Context(), optimizer.Minimize(loss, runtime.Options{}.Target()), runtime.Options{Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = trainer.Close() })
	return trainer
}

func TestTrainerFollowsTheTextbookAdamW(t *testing.T) {
	const maxNorm, steps = 100, 12
	random := rand.New(rand.NewPCG(1, 1))
	// "a" spans several blocks and ends inside one.
	weights := graphs.Tensors{"a": graphs.Normal(random, 1, 300, 333), "b": graphs.Normal(random, 1, 5)}
	rates, decays := map[string]float64{"a": 0.01, "b": 0.1}, map[string]float64{"a": 0.5}
	trainer := openTrainer(t, graphs.AdamW{MaxNorm: maxNorm, Group: func(p graphs.Value) (float64, float64) {
		return rates[p.Name()], decays[p.Name()]
	}}, weights)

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
		squares := 0.0
		for _, s := range slices.Concat(want["a"], want["b"]) {
			squares += scale * s.w * scale * s.w
		}
		clip := min(1, maxNorm/math.Sqrt(squares))
		for name, states := range want {
			rate := rates[name] * schedule.At(step)
			for i, s := range states {
				g := clip * scale * s.w
				s.m, s.v = 0.9*s.m+0.1*g, 0.999*s.v+0.001*g*g
				m, v := s.m/(1-math.Pow(0.9, float64(step+1))), s.v/(1-math.Pow(0.999, float64(step+1)))
				s.w = s.w*(1-rate*decays[name]) - rate*m/(math.Sqrt(v)+1e-6)
				states[i] = s
			}
		}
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
	for _, scale := range []float64{math.NaN(), math.Inf(1), 1e30} { // the last overflows only the gradients' norm
		weights := graphs.Tensors{"a": graphs.Vector[float32](1), "b": graphs.Vector[float32](2)}
		trainer := openTrainer(t, graphs.AdamW{MaxNorm: 1, Group: func(graphs.Value) (float64, float64) { return 1, 1 }}, weights)
		_, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector(float32(scale))}, 0, 1)
		if !errors.Is(err, runtime.ErrNotFinite) || weights["a"].Floats()[0] != 1 {
			t.Errorf("scale %g: error %v, weight %v", scale, err, weights["a"].Floats())
		}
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
