package checkpoint_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/task"
)

var labels = []string{"O", "B-PER", "I-PER"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tagger writes a model whose stored weights edit has changed, and opens it.
func tagger(t *testing.T, edit func(graphs.Tensors)) *checkpoint.Checkpoint {
	dir := t.TempDir()
	path := filepath.Join(dir, "model.safetensors")
	if err := (checkpointtest.Model{Hidden: 8, Labels: labels}).Write(dir); err != nil {
		t.Fatal(err)
	}
	stored := must(checkpoint.ReadTensors(path))
	edit(stored)
	if err := checkpoint.WriteTensors(path, stored); err != nil {
		t.Fatal(err)
	}
	return must(checkpoint.Open(t.Context(), dir, nil))
}

func unchanged(graphs.Tensors) {}

func TestOtherLayoutsAreTheSameModel(t *testing.T) {
	plain := tagger(t, unchanged)
	weights := must(plain.TaggerWeights())

	old := tagger(t, func(stored graphs.Tensors) {
		clear(stored)
		stored["bert.pooler.dense.bias"] = graphs.Zeros(8)
		for name, tensor := range weights {
			stored["bert."+strings.NewReplacer("Norm.weight", "Norm.gamma", "Norm.bias", "Norm.beta").Replace(name)] = tensor
		}
	})
	saved := t.TempDir()
	if err := plain.Save(saved, task.Tagger, weights, labels, nil); err != nil {
		t.Fatal(err)
	}
	for name, other := range map[string]*checkpoint.Checkpoint{"old names": old, "saved": must(checkpoint.Open(t.Context(), saved, nil))} {
		if !cmp.Equal(weights, must(other.TaggerWeights())) || must(other.Fingerprint()) != must(plain.Fingerprint()) || !cmp.Equal(other.Labels, labels) {
			t.Errorf("%s: the model differs", name)
		}
	}
}

func TestTheFingerprintFollowsEveryWeight(t *testing.T) {
	changed := tagger(t, func(stored graphs.Tensors) { stored["encoder.layer.1.output.dense.bias"].Floats()[7] += 1e-6 })
	if must(changed.Fingerprint()) == must(tagger(t, unchanged).Fingerprint()) {
		t.Error("the fingerprint stayed")
	}
}

// Stored model folders name their sources by this hash. If it changes, they lose their aggregated view.
func TestTheFingerprintIsStable(t *testing.T) {
	zeros := tagger(t, func(stored graphs.Tensors) {
		for _, tensor := range stored {
			clear(tensor.Bytes)
		}
	})
	if got := must(zeros.Fingerprint()); got != "9dc372e8132146daa1c7f72ae46634e44b7ef40a5f0f05602abd65b5160cd78f" {
		t.Errorf("got %s", got)
	}
}

func TestAWeightThatDoesNotFitIsAnError(t *testing.T) {
	for want, edit := range map[string]func(graphs.Tensors){
		"such as embeddings.LayerNorm.bias": func(stored graphs.Tensors) { delete(stored, "embeddings.LayerNorm.bias") },
		"classifier.bias: its shape is [4]": func(stored graphs.Tensors) { stored[task.HeadBias] = graphs.Zeros(4) },
	} {
		if _, err := tagger(t, edit).TaggerWeights(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v lacks %q", err, want)
		}
	}
}

func TestADamagedWeightsFileIsAnError(t *testing.T) {
	model := tagger(t, unchanged)
	path := filepath.Join(model.Snapshot.Dir, "model.safetensors")
	whole := string(must(os.ReadFile(path)))
	for name, content := range map[string]string{
		"empty":         "",
		"cut header":    whole[:40],
		"cut data":      whole[:len(whole)-4],
		"huge header":   "\xff\xff\xff\xff\xff\xff\xff\xff" + whole[8:],
		"lying shape":   strings.Replace(whole, "[8]", "[9]", 1),
		"a Git pointer": "version https://git-lfs.github.com/spec/v1\n",
	} {
		written := os.WriteFile(path, []byte(content), 0o644)
		if _, err := model.TaggerWeights(); !strings.Contains(errors.Join(written, err, errors.New("")).Error(), "download it again") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
