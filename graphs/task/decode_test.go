package task_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/task"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

var labels = []string{"I-A", "O", "B-A", "B-B", "I-B"}

func mayFollow(previous, tag string) bool {
	return tag[0] != 'I' || previous != "O" && previous[1:] == tag[1:]
}

// bestByBruteForce returns the highest probability of a valid sequence that comes after previous.
func bestByBruteForce(probabilities []float32, previous string) float64 {
	if len(probabilities) == 0 {
		return 1
	}
	best := 0.0
	for label, tag := range labels {
		if mayFollow(previous, tag) {
			best = max(best, float64(probabilities[label])*bestByBruteForce(probabilities[len(labels):], tag))
		}
	}
	return best
}

func TestViterbiEqualsBruteForce(t *testing.T) {
	decoder := task.NewDecoder(corpus.NER, labels, task.Viterbi)
	rapid.Check(t, func(t *rapid.T) {
		size := len(labels) * rapid.IntRange(1, 6).Draw(t, "words")
		probability := rapid.Map(rapid.IntRange(0, 20), func(n int) float32 { return float32(n) / 20 })
		probabilities := rapid.SliceOfN(probability, size, size).Draw(t, "probabilities")
		prediction := decoder.Decode(probabilities)
		got, previous := 1.0, "O"
		for word, tag := range prediction.Tags {
			if !mayFollow(previous, tag) || prediction.Confidences[word] != probabilities[word*len(labels)+slices.Index(labels, tag)] {
				t.Fatalf("word %d of %v", word, prediction)
			}
			got, previous = got*float64(prediction.Confidences[word]), tag
		}
		if want := bestByBruteForce(probabilities, "O"); math.Abs(got-want) > 1e-9*want {
			t.Fatalf("%v has probability %g; the best has %g", prediction.Tags, got, want)
		}
	})
}

func TestArgmaxIgnoresTheScheme(t *testing.T) {
	got := task.NewDecoder(corpus.NER, labels, task.Argmax).Decode([]float32{0.6, 0.1, 0.3, 0, 0, 0, 0.2, 0, 0.1, 0.7}).Tags
	if !slices.Equal(got, []string{"I-A", "I-B"}) {
		t.Errorf("got %v", got)
	}
}
