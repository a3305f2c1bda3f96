package source

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/store"
)

var vocabulary = []string{"a", "b", "c", "d", "e", "f", "g", "h"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeModel(t *testing.T, seed uint64) string {
	dir := t.TempDir()
	check(t, checkpointtest.Model{Hidden: 32, Words: vocabulary, Labels: []string{"O", "B-PER"}, Seed: seed}.Write(dir))
	return dir
}

func openSet(t *testing.T, options settings.Options, use Use, names ...string) Set {
	options.Threads, options.Device = 1, "cpu"
	h, err := host.New(options).SelectDevice(t.Context())
	check(t, err)
	set, err := Open(t.Context(), h, use, names)
	check(t, err)
	t.Cleanup(func() { check(t, set.Close()) })
	return set
}

func randomText(seed uint64, sentences int) [][]string {
	random, text := rand.New(rand.NewPCG(seed, 1)), make([][]string, sentences)
	for i := range text {
		for range 6 + random.IntN(6) {
			text[i] = append(text[i], vocabulary[random.IntN(len(vocabulary))])
		}
	}
	return text
}

func TestTaggingLoadsASourceAndItsShelfOnce(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		set := openSet(t, settings.Options{Store: dir}, Tagging, writeModel(t, 1))
		graphs, shelves := map[*network.Frozen]bool{}, map[*store.Shelf]bool{}
		for part := range uint64(5) {
			_, err := set.Label(t.Context(), randomText(part, 200))
			check(t, err)
			m := set[0].(*model)
			graphs[m.frozen], shelves[m.shelf] = true, true
		}
		if len(graphs) != 1 || graphs[nil] || len(shelves) != 1 || shelves[nil] != (dir == "") {
			t.Errorf("store %q: graphs %v, shelves %v", dir, graphs, shelves)
		}
	}
}

func TestTheDistanceOfAnEntityTaggerIgnoresWordsThatAreSurelyOutside(t *testing.T) {
	want := math.Sqrt(1 - math.Sqrt(0.5)) // Hellinger's, between (1, 0) and (½, ½)
	for _, outside := range []string{"O", "LABEL_0"} {
		for _, others := range []int{2, 1000} {
			exact, rounded := []float32{0, 1, 0}, []float32{0, 0.5, 0.5}
			for range others {
				exact, rounded = append(exact, 1, 0, 0), append(rounded, 1, 0, 0)
			}
			got := distance([]aggregation.SoftLabels{{Probabilities: exact}}, []aggregation.SoftLabels{{Probabilities: rounded}},
				[]string{outside, "B-PER", "I-PER"}, 1+others)
			if math.Abs(got-want) > 1e-6 {
				t.Errorf("%d words of %s: %g, want %g", others, outside, got, want)
			}
		}
	}
}

func TestTheSampleDependsOnNeitherOrderNorRepeats(t *testing.T) {
	text := randomText(1, 500)
	var forward, backward sample
	for i := range 2 * len(text) {
		first, last := text[i/2], text[len(text)-1-i%len(text)]
		forward.offer(store.KeyOf(first), first)
		backward.offer(store.KeyOf(last), last)
	}
	if got, want := fmt.Sprint(backward.sentences()), fmt.Sprint(forward.sentences()); got != want || !forward.isWorthChecking() {
		t.Errorf("got %s, want %s", got, want)
	}
}
