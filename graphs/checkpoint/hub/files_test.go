package hub

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// repositoryOf gives a model the named files. An index lists two shards.
func repositoryOf(modelType, names string) map[string]string {
	files := map[string]string{configFile: fmt.Sprintf(`{"model_type": %q}`, modelType)}
	for name := range strings.FieldsSeq(names) {
		files[name] = name
		if whole, isIndex := strings.CutSuffix(name, indexSuffix); isIndex {
			files[name] = fmt.Sprintf(`{"weight_map": {"x": "1%[1]s", "y": "2%[1]s", "z": "1%[1]s"}}`, filepath.Ext(whole))
		}
	}
	return files
}

// checkNames compares the files below dir, but for the configuration.
func checkNames(t *testing.T, dir, names string) {
	t.Helper()
	var got []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != configFile {
			got = append(got, path)
		}
		return err
	})
	slices.Sort(got)
	if want := slices.Sorted(strings.FieldsSeq(names)); err != nil || !slices.Equal(got, want) {
		t.Errorf("files = %q, %v; want %q", got, err, want)
	}
}

func TestFetchesOnlyTheBestLayout(t *testing.T) {
	for name, test := range map[string]struct{ modelType, needed, others, weights, onnx string }{
		"safetensors": {
			"bert", "tokenizer.json polyview.json added_tokens.json model.safetensors",
			"vocab.txt pytorch_model.bin model.onnx tf_model.h5", "model.safetensors", "",
		},
		"sharded safetensors": {
			"electra", "vocab.txt model.safetensors.index.json 1.safetensors 2.safetensors",
			"pytorch_model.bin", "1.safetensors 2.safetensors", "",
		},
		"pickle": {
			"roberta", "vocab.json merges.txt pytorch_model.bin", "training_args.bin onnx/model.onnx", "pytorch_model.bin", "",
		},
		"sharded pickle": {
			"camembert", "sentencepiece.bpe.model pytorch_model.bin.index.json 1.bin 2.bin", "model.onnx", "1.bin 2.bin", "",
		},
		"native type with ONNX alone": {
			"distilbert", "tokenizer.json model.onnx model.onnx.data", "onnx/model.onnx model_quantized.onnx", "", "model.onnx",
		},
		"other type": {
			"deberta-v2", "spm.model onnx/model.onnx onnx/model.onnx_data onnx/model.onnx_data_1 onnx/model.onnx_data_2",
			"model.safetensors onnx/model_int8.onnx onnx/model_fp16.onnx_data", "", "onnx/model.onnx",
		},
		"other type without ONNX": {"albert", "spiece.model", "model.safetensors pytorch_model.bin onnx/model_q4.onnx", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			newFakeHub(t, repositoryOf(test.modelType, test.needed+" "+test.others))
			snapshot := mustResolve(t, modelName)
			checkNames(t, snapshot.Dir, test.needed)
			if got, err := WeightFiles(snapshot.Dir); strings.Join(got, " ") != test.weights || (err == nil) != (test.weights != "") {
				t.Errorf("WeightFiles = %q, %v", got, err)
			}
			if got, found := ONNXFile(snapshot.Dir); got != test.onnx || found != (test.onnx != "") {
				t.Errorf("ONNXFile = %q, %v", got, found)
			}
			t.Setenv("HF_HUB_OFFLINE", "1")
			if got := mustResolve(t, modelName); got != snapshot {
				t.Errorf("offline, the snapshot is %+v", got)
			}
		})
	}
}

func TestSnapshotThatAnotherProgramLeftIsCompleted(t *testing.T) {
	const cached, missing = "tokenizer.json model.safetensors", " model.onnx model.onnx_data"
	f := newFakeHub(t, repositoryOf("mpnet", cached+missing))
	for name, content := range repositoryOf("mpnet", cached) {
		mustWrite(t, f.cached("snapshots", firstCommit, name), content)
	}
	mustWrite(t, f.cached("refs", "main"), firstCommit)

	f.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		fails := r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "_data")
		if fails {
			w.WriteHeader(http.StatusBadGateway)
		}
		return fails
	})
	checkRefused(t, modelName, "run again to resume")
	t.Setenv("HF_HUB_OFFLINE", "1")
	checkRefused(t, modelName, "not complete")

	t.Setenv("HF_HUB_OFFLINE", "")
	f.setInterceptor(nil)
	checkNames(t, mustResolve(t, modelName).Dir, cached+missing)
}
