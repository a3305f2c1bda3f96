package hub

import (
	"path/filepath"
	"strings"
	"testing"
)

// The names and keys are those that gliner 0.2, flair 0.15, span-marker 1.8 and adapters 1.3 save.
func TestAnotherToolsModelIsNamedAndNotDownloaded(t *testing.T) {
	for _, model := range []struct {
		tool  string
		files map[string]string
	}{
		{"GLiNER", map[string]string{"gliner_config.json": "{}", pickleFile: weights}},
		{"GLiNER", map[string]string{configFile: `{"model_type": "gliner"}`, tokenizerFile: "{}", onnxFiles[1]: weights}},
		{"Flair", map[string]string{pickleFile: weights, "loss.tsv": "EPOCH"}},
		{"Flair", map[string]string{"final-model.pt": weights}},
		{"SpanMarker", map[string]string{configFile: `{"model_type": "span-marker", "encoder": {"model_type": "bert"}}`, weightsFile: weights}},
		{"AdapterHub", map[string]string{
			AdapterConfigFile: `{"model_type": "bert", "model_name": "owner/base", "name": "ner", "config": {"reduction_factor": 16}}`, "pytorch_adapter.bin": weights,
		}},
	} {
		f, dir := newFakeHub(t, model.files), t.TempDir()
		for name, content := range model.files {
			mustWrite(t, filepath.Join(dir, name), content)
		}
		for _, name := range []string{dir, modelName} {
			checkRefused(t, name, model.tool)
			checkRefused(t, name, "--source FILE")
		}
		for _, request := range f.takeRequests() {
			if request.method == "GET" && !strings.HasSuffix(request.path, ".json") {
				t.Errorf("%s: %s was downloaded", model.tool, request.path)
			}
		}
	}
}

func TestFlairsFileCountsOnlyWithoutAConfiguration(t *testing.T) {
	dir := t.TempDir()
	mustWrite(t, filepath.Join(dir, "best-model.pt"), weights)
	checkRefused(t, dir, "Flair")
	mustWrite(t, filepath.Join(dir, configFile), "{}")
	mustResolve(t, dir)
}
