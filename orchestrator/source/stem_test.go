package source

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/settings"
)

// relative writes a model of four layers that differs from the others of its kind in the weights with that prefix.
func relative(t *testing.T, prefix string, factor float32, words ...string) string {
	dir := t.TempDir()
	model := checkpointtest.Model{Hidden: 32, Words: slices.Concat(words, vocabulary[len(words):]), Labels: []string{"O", "B-PER"}}
	model.Configure = func(config *encoder.Config) { config.Layers = 4 }
	check(t, model.Write(dir))
	path := filepath.Join(dir, "model.safetensors")
	weights, err := checkpoint.ReadTensors(path)
	check(t, err)
	for name, weight := range weights {
		if strings.Contains(name, prefix) {
			for i := range weight.Floats() {
				weight.Floats()[i] *= factor
			}
		}
	}
	check(t, checkpoint.WriteTensors(path, weights))
	return dir
}

func TestSourcesThatShareLayersGiveTheLabelsThatTheyGiveAlone(t *testing.T) {
	names := []string{
		relative(t, "layer.2.", 2), relative(t, "position_embeddings", 2), relative(t, "layer.3.", 2), relative(t, "classifier", 2),
		relative(t, "classifier", 3, "b", "a"), // another tokenizer
	}
	text := append(randomText(1, 300), slices.Concat(randomText(2, 80)...)) // the last takes several windows
	for _, c := range []struct {
		use       Use
		precision graphs.Precision
	}{{Teaching, graphs.FP32}, {Teaching, graphs.INT8}, {Tagging, graphs.AutoPrecision}} {
		options := func() settings.Options {
			if c.use == Tagging {
				return settings.Options{Precision: c.precision}
			}
			return settings.Options{Precision: c.precision, Store: t.TempDir()}
		}
		set := openSet(t, options(), c.use, names...)
		var shared []int
		for _, source := range set {
			shared = append(shared, source.(*model).stem.layers)
		}
		if want := []int{2, 0, 2, 2, 0}; !slices.Equal(shared, want) {
			t.Fatalf("they share %v layers, want %v", shared, want)
		}
		together, err := set.Label(t.Context(), text)
		check(t, err)
		for k, name := range names {
			alone, err := openSet(t, options(), c.use, name)[0].Label(t.Context(), text)
			check(t, err)
			for i := range text {
				if !slices.Equal(alone[i].Probabilities, together[i][k].Probabilities) || !slices.Equal(alone[i].States, together[i][k].States) {
					t.Fatalf("%s, source %d, sentence %d: %s", c.precision, k, i, cmp.Diff(alone[i], together[i][k]))
				}
			}
		}
	}
}

func TestSourcesReadTogetherOnlyWhatTheyAllLack(t *testing.T) {
	first, second, text := relative(t, "layer.2.", 2), relative(t, "layer.2.", 3), randomText(1, 30)
	read := map[string]int64{}
	options := settings.Options{Store: t.TempDir(), Progress: func(p settings.Progress) { read[p.Stage] = p.Done }}
	set := openSet(t, options, Teaching, first, second)
	_, err := set[:1].Label(t.Context(), text[:10])
	check(t, err)
	_, err = set.Label(t.Context(), text)
	check(t, err)
	want := map[string]int64{"extracting " + first: 10, "extracting " + second: 10, "extracting " + first + ", " + second: 20}
	if difference := cmp.Diff(want, read); difference != "" {
		t.Error(difference)
	}
	if lower := set[0].(*model).stem.frozen; len(lower) > 0 {
		t.Errorf("the shared layers are still in memory: %v", lower)
	}
}
