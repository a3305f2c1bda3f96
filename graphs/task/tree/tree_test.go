package tree_test

import (
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs/task/tree"
)

// TestMain fixes the seed of the property tests; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func ExampleBest() {
	// Both words prefer the root, and the first loses less by giving it up.
	fmt.Println(tree.Best([]float64{
		-0.5, 0, -1,
		-0.1, -3, 0,
	}, 2))
	// Output: [2 0]
}

func isTree(heads []int) bool {
	roots := 0
	for word, head := range heads {
		if head == 0 {
			roots++
		}
		for at, steps := word+1, 0; at != 0; at, steps = heads[at-1], steps+1 {
			if steps == len(heads) {
				return false
			}
		}
	}
	return roots == 1
}

// total counts a tree's arcs of -Inf, and sums the others.
func total(scores []float64, heads []int) (impossible int, sum float64) {
	for word, head := range heads {
		if score := scores[word*(len(heads)+1)+head]; math.IsInf(score, -1) {
			impossible++
		} else {
			sum += score
		}
	}
	return impossible, sum
}

func allTrees(words int) (trees [][]int) {
	heads := make([]int, words)
	var fill func(word int)
	fill = func(word int) {
		if word == words {
			if isTree(heads) {
				trees = append(trees, slices.Clone(heads))
			}
			return
		}
		for heads[word] = 0; heads[word] <= words; heads[word]++ {
			if heads[word] != word+1 {
				fill(word + 1)
			}
		}
	}
	fill(0)
	return trees
}

func drawScores(t *rapid.T, words int, odd ...float64) []float64 {
	spread := rapid.Float64Range(-20, 20)
	score := rapid.SampledFrom([]*rapid.Generator[float64]{
		spread,
		rapid.SampledFrom([]float64{0, -1, -2}),
		rapid.OneOf(spread, rapid.SampledFrom(odd)),
		rapid.OneOf(rapid.SampledFrom(odd), rapid.SampledFrom(odd), rapid.SampledFrom([]float64{0, -1})),
	}).Draw(t, "kind")
	return rapid.SliceOfN(score, words*(words+1), words*(words+1)).Draw(t, "scores")
}

func TestBestEqualsBruteForce(t *testing.T) {
	for words := 1; words <= 7; words++ {
		trees := allTrees(words)
		rapid.Check(t, func(t *rapid.T) {
			scores := drawScores(t, words, math.Inf(-1))
			heads := tree.Best(scores, words)
			if !isTree(heads) {
				t.Fatalf("%v is not a tree with one root", heads)
			}
			impossible, sum := total(scores, heads)
			for _, other := range trees {
				if i, s := total(scores, other); i < impossible || i == impossible && s > sum+1e-9 {
					t.Fatalf("%v scores better than %v", other, heads)
				}
			}
		})
	}
}

func TestAnyScoresGiveATreeWithOneRoot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.IntRange(8, 40).Draw(t, "words")
		scores := drawScores(t, words, math.Inf(-1), math.Inf(1), math.NaN(), -math.MaxFloat64, math.MaxFloat64)
		if heads := tree.Best(scores, words); len(heads) != words || !isTree(heads) {
			t.Fatalf("%v is not a tree with one root", heads)
		}
	})
}

// Each word prefers the one before it, so every contraction makes a new cycle
// with the next word. Only the last word can be the root, which breaks them all.
func TestNestedCyclesTakeQuadraticTime(t *testing.T) {
	const words = 2000
	scores, want := make([]float64, words*(words+1)), make([]int, words)
	for word := 1; word <= words; word++ {
		row := scores[(word-1)*(words+1):][:words+1]
		for head := range row {
			row[head] = -10
		}
		row[word-1], row[0] = 0, math.Inf(-1)
		if word < words {
			row[word+1], want[word-1] = -0.001, word+1
		} else {
			row[0] = 0
		}
	}
	start := time.Now()
	heads := tree.Best(scores, words)
	// Cubic time would be 8e9 steps.
	if elapsed := time.Since(start); elapsed > 3*time.Second {
		t.Errorf("took %v", elapsed)
	}
	if !slices.Equal(heads, want) {
		t.Error("the tree is not the chain from the last word to the first")
	}
}
