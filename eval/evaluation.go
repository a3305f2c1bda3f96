package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/corpus"
)

// swaps is how many times the paired test deals the sentences anew.
const swaps = 10_000

// Evaluation is a system's scores, for each label too, and how far other sentences might move them.
// The same predictions always give the same one.
type Evaluation struct {
	Scores
	// Interval is that of the headline.
	Interval Interval
	// Second and Difference are set if two systems were compared.
	Second     *Evaluation
	Difference *Difference
}

// Interval holds the middle 95% of a figure over bootstrap resamples of the sentences.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Difference is the second system's headline less the first's, on the same sentences.
type Difference struct {
	Score float64 `json:"score"`
	Interval
	// P is the chance of a difference this large, either way, if each sentence's two predictions were as likely swapped.
	P float64 `json:"p"`
}

// Evaluate scores one system's predictions.
func (t Test) Evaluate(predictions []corpus.Prediction) Evaluation {
	sentences := t.bySentence(predictions)
	e := Evaluation{Scores: t.Score(predictions)}
	e.Types = t.ByLabel(predictions)
	e.Interval = bootstrap(len(sentences), func(drawn []int) float64 { return sum(sentences, drawn).f1() })
	return e
}

// EvaluatePair scores two systems, and tests their difference.
func (t Test) EvaluatePair(first, second []corpus.Prediction) Evaluation {
	e, a, b := t.Evaluate(first), t.bySentence(first), t.bySentence(second)
	e.Second = new(t.Evaluate(second))
	e.Difference = &Difference{
		Score:    e.Second.Headline() - e.Headline(),
		Interval: bootstrap(len(a), func(drawn []int) float64 { return sum(b, drawn).f1() - sum(a, drawn).f1() }),
		P:        swapTest(a, b),
	}
	return e
}

func (t Test) bySentence(predictions []corpus.Prediction) []tally {
	sentences := make([]tally, len(t.Gold))
	t.walk(predictions, func(sentence int, _ string, one tally) { sentences[sentence] = sentences[sentence].plus(one) })
	return sentences
}

func sum(sentences []tally, drawn []int) (total tally) {
	for _, i := range drawn {
		total = total.plus(sentences[i])
	}
	return total
}

func bootstrap(sentences int, figure func(drawn []int) float64) Interval {
	random, drawn, figures := rand.New(rand.NewPCG(1, 1)), make([]int, sentences), make([]float64, resamples)
	for i := range figures {
		for j := range drawn {
			drawn[j] = random.IntN(sentences)
		}
		figures[i] = figure(drawn)
	}
	slices.Sort(figures)
	return Interval{stat.Quantile(0.025, stat.Empirical, figures, nil), stat.Quantile(0.975, stat.Empirical, figures, nil)}
}

// swapTest is approximate randomization. A sentence with the same counts on both sides needs no swapping.
func swapTest(a, b []tally) float64 {
	var shared tally
	var differing [][2]tally
	for i := range a {
		if a[i] == b[i] {
			shared = shared.plus(a[i])
		} else {
			differing = append(differing, [2]tally{a[i], b[i]})
		}
	}
	gap := func(side func() int) float64 {
		first, second := shared, shared
		for _, pair := range differing {
			taken := side()
			first, second = first.plus(pair[taken]), second.plus(pair[1-taken])
		}
		return math.Abs(second.f1() - first.f1())
	}
	const rounding = 1e-9
	random, observed := rand.New(rand.NewPCG(1, 2)), gap(func() int { return 0 })
	asLarge := 1 // the observed one
	for range swaps {
		if gap(func() int { return random.IntN(2) }) >= observed-rounding {
			asLarge++
		}
	}
	return float64(asLarge) / (swaps + 1)
}

func (i Interval) String() string { return fmt.Sprintf("95%% interval %.2f to %.2f", i.Low, i.High) }

func (d Difference) String() string {
	return fmt.Sprintf("%+.2f, %v, p = %.4f", d.Score, d.Interval, d.P)
}

// String is that of the first system alone.
func (e Evaluation) String() string { return fmt.Sprintf("%v\n%v", e.Scores, e.Interval) }

// MarshalJSON adds to the keys of the scores.
func (e Evaluation) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		scoreKeys
		Interval   Interval    `json:"interval"`
		Second     *Evaluation `json:"second,omitempty"`
		Difference *Difference `json:"difference,omitempty"`
	}{e.keys(), e.Interval, e.Second, e.Difference})
}
