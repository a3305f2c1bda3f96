package checkpoint_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/runtime"
)

// exported writes a tagger as ONNX into dir. With a limit of zero it has external data.
func exported(t *testing.T, dir string, limit int) *checkpoint.Checkpoint {
	must(0, os.MkdirAll(dir, 0o755))
	must(0, tagger(t, unchanged).Export(dir, graphs.FP32, limit))
	return must(checkpoint.Open(t.Context(), dir, nil))
}

func editFile(path string, edit func([]byte) []byte) {
	must(0, os.WriteFile(path, edit(must(os.ReadFile(path))), 0o644))
}

func moveAndLink(from, to string) {
	must(0, os.MkdirAll(filepath.Dir(to), 0o755))
	must(0, os.Rename(from, to))
	must(0, os.Symlink(must(filepath.Rel(filepath.Dir(from), to)), from))
}

func TestExternalDataLoadsFromTheHubsCache(t *testing.T) {
	cache := t.TempDir()
	blobs, dir := filepath.Join(cache, "models--a--b", "blobs"), filepath.Join(cache, "models--a--b", "snapshots", "commit")
	want := must(exported(t, dir, 0).Fingerprint())
	must(0, os.Mkdir(filepath.Join(dir, "onnx"), 0o755))
	for _, file := range []string{"model.onnx", "model.onnx_data"} {
		must(0, os.Rename(filepath.Join(dir, file), filepath.Join(dir, "onnx", file)))
		moveAndLink(filepath.Join(dir, "onnx", file), filepath.Join(blobs, "hash of "+file))
	}
	load := func() {
		model := must(checkpoint.Open(t.Context(), dir, nil))
		_, program, err := model.ONNXTagger()
		must(0, must(runtime.Open(t.Context(), must(program, err), runtime.Options{})).Close())
		if must(model.Fingerprint()) != want {
			t.Error("the fingerprint changed with the layout")
		}
	}
	load()
	moveAndLink(filepath.Join(blobs, "hash of model.onnx_data"), filepath.Join(cache, "blobs", "ab", "shared"))
	load()
}

func TestExternalDataMustBeWholeAndInsideTheFolder(t *testing.T) {
	const data = "model.onnx_data"
	rename := func(location string) func(string) { // to one of the same length
		return func(dir string) {
			must(0, os.Rename(filepath.Join(dir, data), filepath.Join(dir, location)))
			editFile(filepath.Join(dir, "model.onnx"), func(model []byte) []byte { return bytes.ReplaceAll(model, []byte(data), []byte(location)) })
		}
	}
	for _, c := range []struct {
		want  string
		spoil func(dir string)
	}{
		{"outside the model's folder", rename("../outside.data")},
		{"outside the model's folder", rename("/from-root.data")},
		{"outside the model's folder", func(dir string) { moveAndLink(filepath.Join(dir, data), filepath.Join(dir, "..", "blobs", data)) }},
		{"put that file beside it", func(dir string) { must(0, os.Remove(filepath.Join(dir, data))) }},
		{"download it again", func(dir string) { must(0, os.Truncate(filepath.Join(dir, data), 100)) }},
	} {
		dir := filepath.Join(t.TempDir(), "model")
		exported(t, dir, 0)
		c.spoil(dir)
		model := must(checkpoint.Open(t.Context(), dir, nil))
		_, _, err := model.ONNXTagger()
		wantError(t, err, c.want)
		wantError(t, model.CheckTagger(), c.want)
	}
}

func TestAnONNXFingerprintCoversAllThatDecidesTheOutput(t *testing.T) {
	seen := map[string]string{}
	for name, change := range map[string]func(*checkpoint.Checkpoint){
		"nothing": func(*checkpoint.Checkpoint) {},
		"data": func(model *checkpoint.Checkpoint) {
			editFile(filepath.Join(model.Name, "model.onnx_data"), func(data []byte) []byte { data[0]++; return data })
		},
		"graph": func(model *checkpoint.Checkpoint) {
			editFile(filepath.Join(model.Name, "model.onnx"), func(graph []byte) []byte { return bytes.ReplaceAll(graph, []byte("Gelu"), []byte("Relu")) })
		},
		"tokenizer": func(model *checkpoint.Checkpoint) {
			editFile(filepath.Join(model.Name, "tokenizer.json"), func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("##z"), []byte("##Z")) })
		},
		"windows": func(model *checkpoint.Checkpoint) { must(reconfigure(t, model, `{"max_position_embeddings": 20}`)) },
	} {
		model := exported(t, t.TempDir(), 0)
		change(model)
		fingerprint := must(must(checkpoint.Open(t.Context(), model.Name, nil)).Fingerprint())
		if other, taken := seen[fingerprint]; taken {
			t.Errorf("changing %s gives the same as changing %s", name, other)
		}
		seen[fingerprint] = name
	}
}

func TestWeightsArePreferredToONNXIfTheyCanBeBuilt(t *testing.T) {
	both := tagger(t, unchanged)
	must(0, both.Export(both.Name, graphs.FP32, graphs.InlineLimit))
	if must(checkpoint.Open(t.Context(), both.Name, nil)).IsONNX() {
		t.Error("a BERT runs from ONNX")
	}
	other := must(reconfigure(t, both, `{"model_type": "other", "hidden_size": null}`))
	if config := other.Config; !other.IsONNX() || config.ModelType != "other" || config.Hidden != 8 || config.Layers != 2 || config.Intermediate != 16 {
		t.Errorf("another type has %+v", config)
	}
	if got, want := must(other.WeightBytes()), must(both.WeightBytes()); got < want || got > want+1000 {
		t.Errorf("WeightBytes is %d, want about %d", got, want)
	}
	must(0, other.CheckTagger())
	wantError(t, other.CheckEncoder(), "can be a source but can't be trained")
}

func TestADamagedONNXFileIsAnError(t *testing.T) {
	dir := exported(t, t.TempDir(), graphs.InlineLimit).Name
	path := filepath.Join(dir, "model.onnx")
	whole := must(os.ReadFile(path))
	for name, content := range map[string][]byte{
		"empty":         nil,
		"cut":           whole[:len(whole)-4],
		"lying shape":   bytes.Replace(whole, []byte("\x08\x39\x08\x08\x10\x01"), []byte("\x08\x7f\x08\x7f\x10\x01"), 1),
		"a Git pointer": []byte("version https://git-lfs.github.com/spec/v1\n"),
	} {
		t.Run(name, func(t *testing.T) {
			must(0, os.WriteFile(path, content, 0o644))
			_, err := checkpoint.Open(t.Context(), dir, nil)
			wantError(t, err, "model.onnx", "download it again")
		})
	}
}
