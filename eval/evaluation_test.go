package eval_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

func predictionsOf(sentences ...string) (predictions []corpus.Prediction) {
	for _, tags := range sentences {
		predictions = append(predictions, corpus.Prediction{Tags: strings.Fields(tags)})
	}
	return predictions
}

func testOf(task corpus.Task, sentences ...string) eval.Test {
	test := eval.Test{Task: task}
	for _, tags := range sentences {
		test.Gold = append(test.Gold, corpus.Sentence{Tags: strings.Fields(tags)})
	}
	return test
}

// The sentences are wholly right or wrong, so the resampled accuracy is binomial in sentences, and not in words.
func TestTheIntervalIsOverSentences(t *testing.T) {
	right, wrong := []string{"A A A A"}, []string{"B B B B"}
	test := testOf(corpus.POS, slices.Repeat(right, 400)...)
	predictions := predictionsOf(append(slices.Repeat(right, 320), slices.Repeat(wrong, 80)...)...)
	got, reach := test.Evaluate(predictions), 1.96*100*math.Sqrt(0.8*0.2/400)
	if math.Abs(got.Interval.Low-(80-reach)) > 0.5 || math.Abs(got.Interval.High-(80+reach)) > 0.5 || got.Interval != test.Evaluate(predictions).Interval {
		t.Errorf("got %v, want 80 ± %.2f", got.Interval, reach)
	}
	if a := got.Types["A"]; a.Recall != 80 || a.Precision != 100 || got.Types["B"].Predicted != 320 {
		t.Errorf("got %v", got)
	}
}

// With one word a sentence, the paired test is the sign test.
func TestThePairedTestAgreesWithTheSignTest(t *testing.T) {
	for _, c := range []struct{ gains, losses int }{{0, 0}, {3, 0}, {15, 5}, {5, 15}, {12, 10}, {30, 0}} {
		var first, second []string
		for pair, count := range map[[2]string]int{{"B", "A"}: c.gains, {"A", "B"}: c.losses, {"A", "A"}: 100 - c.gains - c.losses, {"B", "B"}: 100} {
			first, second = append(first, slices.Repeat(pair[:1], count)...), append(second, slices.Repeat(pair[1:], count)...)
		}
		want := 1.0
		if c.gains != c.losses {
			want = 2 * distuv.Binomial{N: float64(c.gains + c.losses), P: 0.5}.CDF(float64(min(c.gains, c.losses)))
		}
		got := testOf(corpus.POS, slices.Repeat([]string{"A"}, 200)...).EvaluatePair(predictionsOf(first...), predictionsOf(second...)).Difference
		// Unpaired, the interval would be about 20 points wide.
		if math.Abs(got.P-want) > 0.02 || got.Score != float64(c.gains-c.losses)/2 || got.Low > got.Score || got.High < got.Score || got.High-got.Low > 12 {
			t.Errorf("%v: got %v, want p = %.4f", c, got, want)
		}
	}
}

func describe(mistakes []eval.Mistake) (lines []string) {
	for _, m := range mistakes {
		lines = append(lines, fmt.Sprint(m.Kind, " ", m.Gold, m.Predicted))
	}
	return lines
}

func TestTheKindsOfMistakes(t *testing.T) {
	entities := testOf(corpus.NER, "O B-A B-A I-A B-A B-A").Mistakes(predictionsOf("B-B B-B B-A B-A O B-A"))
	trees := eval.Test{Task: corpus.Dep, Gold: []corpus.Sentence{{Tags: strings.Fields("a:x a a a"), Heads: []int{0, 1, 1, 1}}}}.
		Mistakes([]corpus.Prediction{{Tags: strings.Fields("a b a b"), Heads: []int{0, 1, 2, 2}}})
	want := []string{
		"spurious [] [{0 1 B 0}]", "wrong type [{1 2 A 0}] [{1 2 B 0}]", "wrong boundary [{2 4 A 0}] [{2 3 A 0} {3 4 A 0}]", "missed [{4 5 A 0}] []",
		"wrong relation [{1 2 a 1}] [{1 2 b 1}]", "wrong head [{2 3 a 1}] [{2 3 a 2}]", "wrong head and relation [{3 4 a 1}] [{3 4 b 2}]",
	}
	if diff := cmp.Diff(want, describe(append(entities, trees...))); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesNameEveryEntityThatIsNotCorrect(t *testing.T) {
	tag := rapid.SampledFrom([]string{"O", "B-A", "I-A", "B-B"})
	rapid.Check(t, func(t *rapid.T) {
		gold := rapid.SliceOfN(tag, 1, 12).Draw(t, "gold")
		predictions := []corpus.Prediction{{Tags: rapid.SliceOfN(tag, len(gold), len(gold)).Draw(t, "predicted")}}
		test := eval.Test{Task: corpus.NER, Gold: []corpus.Sentence{{Tags: gold}}, Strict: rapid.Bool().Draw(t, "strict")}
		missed, invented := 0, map[eval.Item]bool{}
		for _, m := range test.Mistakes(predictions) {
			missed += len(m.Gold)
			for _, item := range m.Predicted {
				invented[item] = true
			}
		}
		types := test.Score(predictions).Types
		a, b := types["A"], types["B"]
		if correct := a.Correct + b.Correct; missed != a.Gold+b.Gold-correct || len(invented) != a.Predicted+b.Predicted-correct {
			t.Errorf("%v for %v", describe(test.Mistakes(predictions)), types)
		}
	})
}
