package orttraining_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining"
	"github.com/polyview/polyview/runtime/orttraining/orttrainingtest"
)

const maxNorm = 10

var paces = map[string]graphs.Pace{"body": {Rate: 0.01, Decay: 0.5}, "head": {Rate: 0.07, Decay: 0.2}, "bias": {Rate: 0.003}, "fixed": {}}

// open minimizes scale · Σ w²/2, whose gradient is scale · w.
func open(t *testing.T) (*orttraining.Trainer, graphs.Tensors) {
	orttrainingtest.Use(t)
	random := rand.New(rand.NewPCG(1, 1))
	weights := graphs.Tensors{
		"body": graphs.Normal(random, 1, 30, 20), "head": graphs.Normal(random, 1, 5, 20),
		"bias": graphs.Normal(random, 1, 5), "fixed": graphs.Normal(random, 1, 50),
	}
	loss := graphs.Constant(graphs.Vector[float32](0))
	for _, name := range []string{"body", "head", "bias", "fixed"} {
		weight := weights.Parameter(name)
		loss = loss.Add(weight.Mul(weight).Sum())
	}
	optimizer := graphs.AdamW{MaxNorm: maxNorm, Group: func(p graphs.Value) (float64, float64) { return paces[p.Name()].Rate, paces[p.Name()].Decay }}
	trainer, err := orttraining.Open(optimizer.Artifacts(loss.Scale(0.5).Mul(graphs.ScalarInput("scale"))), runtime.Options{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = trainer.Close() })
	return trainer, weights
}

// Only every other step is clipped.
func scaleAt(step int) float32    { return []float32{3, 0.1}[step%2] }
func scheduleAt(step int) float64 { return 1 - float64(step)/20 }

func train(t *testing.T, trainer *orttraining.Trainer, from, to int) graphs.Tensors {
	for step := from; step < to; step++ {
		if _, err := trainer.Step(graphs.Tensors{"scale": graphs.Vector(scaleAt(step))}, step, scheduleAt(step)); err != nil {
			t.Fatal(err)
		}
	}
	state, err := trainer.State()
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestStepsFollowTheTextbookAdamW(t *testing.T) {
	const steps = 12
	trainer, weights := open(t)
	type element struct{ weight, m, v float64 }
	want := map[string][]element{}
	for name, tensor := range weights {
		for _, weight := range tensor.Floats() {
			want[name] = append(want[name], element{weight: float64(weight)})
		}
	}
	for step := range steps {
		scale, norm, count := float64(scaleAt(step)), 0.0, float64(step+1)
		for _, elements := range want {
			for _, e := range elements {
				norm = math.Hypot(norm, scale*e.weight)
			}
		}
		for name, elements := range want {
			for i, e := range elements {
				g, rate := scale*e.weight*min(1, maxNorm/norm), paces[name].Rate*scheduleAt(step)
				m, v := 0.9*e.m+0.1*g, 0.999*e.v+0.001*g*g
				move := m / (1 - math.Pow(0.9, count)) / (math.Sqrt(v/(1-math.Pow(0.999, count))) + 1e-6)
				elements[i] = element{e.weight - rate*(move+paces[name].Decay*e.weight), m, v}
			}
		}
	}

	state := train(t, trainer, 0, steps)
	for name, elements := range want {
		for i, e := range elements {
			got := []float64{float64(weights[name].Floats()[i]), float64(state["first/"+name].Floats()[i]), float64(state["second/"+name].Floats()[i])}
			if paces[name].Rate == 0 {
				e.m, e.v = 0, 0
			}
			if diff := cmp.Diff([]float64{e.weight, e.m / 0.1, e.v / 0.001}, got, cmpopts.EquateApprox(1e-4, 1e-5)); diff != "" {
				t.Fatalf("%s[%d]: %s", name, i, diff)
			}
		}
	}
}

func TestRestoringIsExact(t *testing.T) {
	whole, _ := open(t)
	resumed, _ := open(t)
	if err := resumed.Restore(train(t, whole, 0, 5), 5); err != nil {
		t.Fatal(err)
	}
	if !cmp.Equal(train(t, whole, 5, 9), train(t, resumed, 5, 9)) {
		t.Error("the states differ")
	}
	if err := resumed.Restore(graphs.Tensors{}, 5); err == nil {
		t.Error("an empty state was taken")
	}
}

func TestAStepThatIsNotFiniteChangesNothing(t *testing.T) {
	steady, _ := open(t)
	upset, _ := open(t)
	for _, scale := range []float32{float32(math.NaN()), float32(math.Inf(1)), 1e25} { // the last overflows only the norm
		if _, err := upset.Step(graphs.Tensors{"scale": graphs.Vector(scale)}, 0, 1); !errors.Is(err, runtime.ErrNotFinite) {
			t.Errorf("scale %g: error %v", scale, err)
		}
	}
	if !cmp.Equal(train(t, steady, 0, 2), train(t, upset, 0, 2)) {
		t.Error("the states differ")
	}
}

func TestSizesBeyondACheckpointAreRefused(t *testing.T) {
	const xlmrBase, xlmrLarge = 85_000_000, 302_000_000
	if err := orttraining.CheckSize(xlmrLarge); err == nil || !strings.Contains(err.Error(), "--freeze-layers") || orttraining.CheckSize(xlmrBase) != nil {
		t.Error(err)
	}
}
