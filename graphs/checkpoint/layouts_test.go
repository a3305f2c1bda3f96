package checkpoint_test

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v lacks %q", err, part)
		}
	}
}

// reconfigure opens a model again with other keys in its config.json. A null removes a key.
func reconfigure(t *testing.T, model *checkpoint.Checkpoint, changes string) (*checkpoint.Checkpoint, error) {
	path := filepath.Join(model.Snapshot.Dir, "config.json")
	var config map[string]any
	must(0, json.Unmarshal(must(os.ReadFile(path)), &config))
	must(0, json.Unmarshal([]byte(changes), &config))
	maps.DeleteFunc(config, func(_ string, setting any) bool { return setting == nil })
	must(0, checkpoint.WriteJSON(path, config))
	return checkpoint.Open(t.Context(), model.Snapshot.Dir, nil)
}

func TestHalfPrecisionShardsLoad(t *testing.T) {
	// Eighths are exact in both types.
	model := tagger(t, func(stored graphs.Tensors) {
		for _, tensor := range stored {
			for i := range tensor.Floats() {
				tensor.Floats()[i] = float32(i%61-30) / 8
			}
		}
	})
	want := must(model.TaggerWeights())
	shards := [2]map[string]safetensors.TensorView{{}, {}}
	for i, name := range slices.Sorted(maps.Keys(want)) {
		var shape []uint64
		for _, size := range want[name].Dims {
			shape = append(shape, uint64(size))
		}
		kind, content := safetensors.F16, graphs.Vector(graphs.Halve(want[name].Floats())...).Bytes
		if i%2 == 1 {
			kind, content = safetensors.BF16, nil
			for _, number := range want[name].Floats() {
				content = binary.LittleEndian.AppendUint16(content, uint16(math.Float32bits(number)>>16))
			}
		}
		shards[i%2][name] = must(safetensors.NewTensorView(kind, shape, content))
	}
	shards[0]["embeddings.position_ids"] = must(safetensors.NewTensorView(safetensors.I64, []uint64{1, 32}, make([]byte, 8*32)))
	shards[1]["cls.predictions.bias"] = must(safetensors.NewTensorView(safetensors.F32, []uint64{2}, make([]byte, 8)))
	replaceWeights(model, map[string][]byte{
		"a.safetensors": must(safetensors.Serialize(shards[0], nil)), "b.safetensors": must(safetensors.Serialize(shards[1], nil)),
		"model.safetensors.index.json": []byte(`{"weight_map": {"one": "a.safetensors", "other": "b.safetensors"}}`),
	})
	if difference := cmp.Diff(want, must(model.TaggerWeights())); difference != "" {
		t.Error(difference)
	}
	size := 0
	for _, tensor := range want {
		size += len(tensor.Bytes)
	}
	if got := must(model.WeightBytes()); got != int64(size) {
		t.Errorf("WeightBytes is %d, want %d", got, size)
	}
}

func TestLabelsComeFromEitherTable(t *testing.T) {
	const unnamed = `{"0": "LABEL_0", "1": "LABEL_1", "2": "LABEL_2"}`
	for changes, want := range map[string][]string{
		`{"label2id": {"O": "0", "B-PER": "1", "I-PER": "2"}}`:                            labels,
		`{"label2id": {"LABEL_0": 0, "LABEL_1": 1, "LABEL_2": [2]}}`:                      labels,
		`{"id2label": null, "label2id": {"I-PER": "2", "O": "0", "B-PER": "1"}}`:          labels,
		`{"id2label": null, "label2id": {"I-PER": 2, "O": 0, "B-PER": 1}}`:                labels,
		`{"id2label": ` + unnamed + `, "label2id": {"I-PER": 2, "O": 0, "B-PER": 1}}`:     labels,
		`{"id2label": ` + unnamed + `, "label2id": {"O": 0}}`:                             {"LABEL_0", "LABEL_1", "LABEL_2"},
		`{"id2label": null, "architectures": ["BertForTokenClassification"]}`:             {"LABEL_0", "LABEL_1"},
		`{"id2label": null, "label2id": {"O": 0, "B-PER": 0, "I-PER": 9000000000000000}}`: nil,
	} {
		if got := must(reconfigure(t, tagger(t, unchanged), changes)).Labels; !slices.Equal(got, want) {
			t.Errorf("%s gives %v", changes, got)
		}
	}
}

func TestALyingConfigurationIsAnError(t *testing.T) {
	for changes, want := range map[string]string{
		`{"vocab_size": 4000000000000}`:     "config.json implies [4000000000000 8]",
		`{"num_hidden_layers": 3}`:          "lacks 16 of the weights",
		`{"num_hidden_layers": 1000000000}`: "not plausible",
		`{"hidden_size": "wide"}`:           "hidden_size",
		`{"id2label": {"1": "O"}}`:          "no label 0",
		`{"model_type": "deberta-v2"}`:      "tools/export.py",

		`{"id2label": null, "num_labels": 4000000000000, "architectures": ["BertForTokenClassification"]}`: "num_labels",
	} {
		model, err := reconfigure(t, tagger(t, unchanged), changes)
		if err == nil {
			_, err = model.TaggerWeights()
		}
		wantError(t, err, want)
	}
}

func TestAnEncoderWithoutAHeadIsNoSource(t *testing.T) {
	for _, changes := range []string{`{"id2label": null}`, `{"architectures": ["BertForSequenceClassification"]}`} {
		model := must(reconfigure(t, tagger(t, unchanged), changes))
		wantError(t, model.CheckTagger(), "no trained head")
		must(0, model.CheckEncoder())
	}
	wantError(t, tagger(t, func(stored graphs.Tensors) { delete(stored, task.HeadWeight) }).CheckTagger(), task.HeadWeight)
}
