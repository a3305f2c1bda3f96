package selection

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestCoverIsTheFourthPowerOfTheBestCentredCosine(t *testing.T) {
	// About their centre (5, 5) the states are (2, 0), (1, 1), (-1, -1) and (-2, 0).
	table, err := NewTable(t.Context(), corpus.POS, []Sentence{
		{Doubts: []float32{4}, States: graphs.Halve([]float32{7, 5})},
		{Doubts: []float32{3, 2}, States: graphs.Halve([]float32{6, 6, 4, 4})},
		{Doubts: []float32{1}, States: graphs.Halve([]float32{3, 5})},
	}, graphs.FP32, runtime.Options{Threads: 1})
	if want := [][]uint8{{255, 64, 0, 0}, {64, 255, 255, 64}, {0, 0, 64, 255}}; err != nil || !slices.EqualFunc(table.covers, want, slices.Equal) {
		t.Errorf("%v, error %v", table.covers, err)
	}
}

func TestWordsAreDrawnInProportionToTheirDoubt(t *testing.T) {
	// The many words of little doubt have three quarters of it, and would not be among the most doubtful.
	words := slices.Concat(slices.Repeat([]word{{1, make([]float16.Float16, 1)}}, 5000), slices.Repeat([]word{{doubt: 0.25}}, 60000))
	var byKind [2]float32
	for _, w := range drawnByDoubt(words) {
		byKind[len(w.state)] += w.doubt
	}
	if math.Abs(float64(byKind[0])-0.75*doubtfulWords) > 1 || math.Abs(float64(byKind[1])-0.25*doubtfulWords) > 1 {
		t.Error(byKind)
	}
	if drawn := drawnByDoubt(make([]word, 3)); len(drawn) != 1 {
		t.Errorf("without any doubt: %v", drawn)
	}
}

func TestTheChoiceKeepsItsBudgetAndSkippingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := Table{doubts: []float32{1, 0.5, 0.25, 2}}
		table.words = rapid.SliceOfN(rapid.IntRange(3, 30), 1, 20).Draw(t, "words")
		for range table.words {
			table.covers = append(table.covers, rapid.SliceOfN(rapid.Uint8(), 4, 4).Draw(t, "cover"))
		}
		count, budget := rapid.IntRange(1, len(table.words)).Draw(t, "count"), rapid.IntRange(1, 300).Draw(t, "budget")
		chosen, held, least := table.Choose(count, budget, 0), 0, 0
		for _, sentence := range chosen {
			held += table.words[sentence]
		}
		for _, length := range slices.Sorted(slices.Values(table.words))[:min(len(chosen)+1, count)] {
			least += length
		}
		couldHaveMore := len(chosen) < count && least <= budget
		if len(slices.Compact(slices.Sorted(slices.Values(chosen)))) != len(chosen) || len(chosen) > count || couldHaveMore || held > budget {
			t.Fatalf("%v hold %d words", chosen, held)
		}

		covered := make([]uint8, 4)
		order, _ := table.greedy(len(table.words), count, 1000, 5, make([]uint8, 4))
		for _, best := range order {
			for other, words := range table.words {
				if table.gain(other, covered)/float64(words+5) > table.gain(best, covered)/float64(table.words[best]+5) {
					t.Fatalf("%d adds more than %d", other, best)
				}
			}
			raise(covered, table.covers[best])
		}
	})
}
