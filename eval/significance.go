package eval

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// FewestRuns is how many scores each side needs for a verdict.
const FewestRuns = 5

const (
	resamples = 1000
	falseWins = 0.05 // over all comparisons
	// With five runs a side, the usual bound of 0.5 gives 17% false wins, and this one 5.5%.
	winningBound = 0.2
)

// Order says how far one system's scores lie above another's.
type Order struct {
	// Epsilon is the share of the squared distance between the two quantile functions that
	// lies where the second is higher: 0 if it never is, and 0.5 if the two are equal.
	Epsilon float64 `json:"epsilon"`
	// EpsilonMin is Epsilon's upper confidence bound, at most 1.
	EpsilonMin float64 `json:"epsilon_min"`
	// Wins is the verdict that the first system is better. It is never given on fewer than FewestRuns.
	Wins bool `json:"wins"`
}

// AlmostStochasticOrder tests whether the scores a are better than b (Dror et al., 2019), as one
// of that many comparisons. The same scores, in any order, give the same answer. It panics
// if either side has none.
func AlmostStochasticOrder(a, b []float64, comparisons int) Order {
	if len(a) == 0 || len(b) == 0 {
		panic("eval: no scores to compare")
	}
	a, b = slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))
	random := rand.New(rand.NewPCG(1, 1))
	resampled := make([]float64, resamples)
	for i := range resampled {
		resampled[i] = violation(resample(random, a), resample(random, b))
	}
	z := distuv.UnitNormal.Quantile(1 - falseWins/float64(max(comparisons, 1)))
	order := Order{Epsilon: violation(a, b)}
	order.EpsilonMin = min(order.Epsilon+z*stat.PopStdDev(resampled, nil), 1)
	order.Wins = order.EpsilonMin < winningBound && min(len(a), len(b)) >= FewestRuns
	return order
}

// violation is ε for sorted scores. Quantile functions are steps, so the integral is a sum,
// here in units of 1/(len(a)·len(b)).
func violation(a, b []float64) float64 {
	var against, total float64
	for at := 0; at < len(a)*len(b); {
		i, j := at/len(b), at/len(a)
		next := min((i+1)*len(b), (j+1)*len(a))
		area := (a[i] - b[j]) * (a[i] - b[j]) * float64(next-at)
		if b[j] > a[i] {
			against += area
		}
		total, at = total+area, next
	}
	if total == 0 {
		return 0.5
	}
	return against / total
}

func resample(random *rand.Rand, scores []float64) []float64 {
	drawn := make([]float64, len(scores))
	for i := range drawn {
		drawn[i] = scores[random.IntN(len(scores))]
	}
	slices.Sort(drawn)
	return drawn
}
