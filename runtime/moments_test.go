package runtime_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// walk is a trainer whose gradient is whatever it is given.
type walk struct {
	*runtime.Trainer
	weights []float32
}

const walkers = 1003

func openWalk(t *testing.T, pairs bool) walk {
	options, start := runtime.Options{Threads: 1}, graphs.Normal(rand.New(rand.NewPCG(1, 1)), 0.05, walkers)
	loss := graphs.Parameter("w", start).Mul(graphs.Input("g", graphs.Float32, graphs.Fixed(walkers))).Sum()
	optimizer := graphs.AdamW{MaxNorm: 1e9, Pairs: pairs, Group: func(graphs.Value) (float64, float64) { return 1e-4, 0 }}
	trainer, err := runtime.OpenTrainer(t.Context(), optimizer.Minimize(loss, options.Target()), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = trainer.Close() })
	return walk{trainer, start.Floats()}
}

// take returns how far the steps move each weight. The gradients shrink on the way, so the second moment must fall.
func (w walk) take(t *testing.T, first, end int) (moves []float64) {
	for _, weight := range w.weights {
		moves = append(moves, -float64(weight))
	}
	for step := first; step < end; step++ {
		g := graphs.Normal(rand.New(rand.NewPCG(2, uint64(step))), math.Exp(-float64(step)/1500), walkers)
		if _, err := w.Step(graphs.Tensors{"g": g}, step, 1); err != nil {
			t.Fatal(err)
		}
	}
	for i, weight := range w.weights {
		moves[i] += float64(weight)
	}
	return moves
}

func requireAlike(t *testing.T, got, want []float64, share float64) {
	t.Helper()
	var distance, length float64
	for i := range want {
		distance, length = math.Hypot(distance, got[i]-want[i]), math.Hypot(length, want[i])
	}
	if !(distance < share*length) {
		t.Errorf("the moves differ by %.3f of their length", distance/length)
	}
}

func TestPairedMomentsMoveTheWeightsAsWholeOnesDoLateInALongRun(t *testing.T) {
	paired, whole := openWalk(t, true), openWalk(t, false)
	requireAlike(t, paired.take(t, 0, 3000), whole.take(t, 0, 3000), 0.05)
	requireAlike(t, paired.take(t, 3000, 3200), whole.take(t, 3000, 3200), 0.1)
}

func TestAStateGoesOnWithMomentsOfTheOtherKind(t *testing.T) {
	for _, pairs := range []bool{true, false} {
		first, second := openWalk(t, pairs), openWalk(t, !pairs)
		first.take(t, 0, 50)
		state, err := first.State()
		if err == nil {
			err = second.Restore(state, 50)
		}
		if err != nil {
			t.Fatal(err)
		}
		requireAlike(t, second.take(t, 50, 55), first.take(t, 50, 55), 0.02)
	}
}
