package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/polyview/polyview/eval"
)

func ExampleAlmostStochasticOrder() {
	sub := []float64{80.1, 80.6, 80.3, 80.4, 80.2}
	average := []float64{79.3, 79.1, 79.5, 79.0, 79.4}
	fmt.Printf("%+v\n", eval.AlmostStochasticOrder(sub, average, 1))
	// Output: {Epsilon:0 EpsilonMin:0 Wins:true}
}

func TestEpsilonOfWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		a, b []float64
		want float64
	}{
		// In order, a - b is -1, 0, 1, 2, 2: the squares add up to 10, of which 1 is against a.
		{[]float64{9, 1, 5, 7, 3}, []float64{2, 3, 4, 5, 7}, 0.1},
		// a - b is -1 on a third, -2 on a sixth, 4 on a sixth and 3 on a third: 1 of 20/3.
		{[]float64{0, 6}, []float64{1, 2, 3}, 0.15},
		{[]float64{4, 2}, []float64{2, 2, 4, 4}, 0.5},
	} {
		if got := eval.AlmostStochasticOrder(c.a, c.b, 1).Epsilon; math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%v against %v: ε is %g, want %g", c.a, c.b, got, c.want)
		}
	}
}

// Each draw from a is 0 with chance 0.4. With k of the five at 0, ε is k/(k+81(5-k)).
func TestTheBoundIsThatOfTheExactBootstrap(t *testing.T) {
	a, b := []float64{0, 0, 10, 10, 10}, []float64{1, 1, 1, 1, 1}
	var mean, square float64
	for k, ways := range []float64{1, 5, 10, 10, 5, 1} {
		zeros := float64(k)
		chance, epsilon := ways*math.Pow(0.4, zeros)*math.Pow(0.6, 5-zeros), zeros/(zeros+81*(5-zeros))
		mean, square = mean+chance*epsilon, square+chance*epsilon*epsilon
	}
	for comparisons, z := range map[int]float64{1: 1.645, 10: 2.576} {
		margin := z * math.Sqrt(square-mean*mean)
		got := eval.AlmostStochasticOrder(a, b, comparisons)
		if math.Abs(got.EpsilonMin-2.0/245-margin) > 0.3*margin {
			t.Errorf("%d comparisons: got %+v, want a margin of about %.3f", comparisons, got, margin)
		}
	}
}

func TestFourRunsGiveNoVerdict(t *testing.T) {
	if got := eval.AlmostStochasticOrder([]float64{9, 9, 9, 9, 9}, []float64{1, 2, 3, 4}, 1); got.Wins || got.EpsilonMin != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestOrderIsAntisymmetricAndSeldomWinsByChance(t *testing.T) {
	random, wins := rand.New(rand.NewPCG(7, 7)), 0
	draw := func(runs int) (scores []float64) {
		for range runs {
			scores = append(scores, 80+random.NormFloat64())
		}
		return scores
	}
	const trials = 200
	for range trials {
		a, b := draw(5), draw(5+random.IntN(3))
		forward, backward := eval.AlmostStochasticOrder(a, b, 1), eval.AlmostStochasticOrder(b, a, 1)
		if slices.Reverse(a); forward != eval.AlmostStochasticOrder(a, b, 1) || math.Abs(forward.Epsilon+backward.Epsilon-1) > 1e-12 {
			t.Fatalf("%v against %v: %+v, and the other way %+v", a, b, forward, backward)
		}
		if forward.Wins {
			wins++
		}
	}
	if wins > trials/10 {
		t.Errorf("%d wins in %d trials between equal systems", wins, trials)
	}
}
