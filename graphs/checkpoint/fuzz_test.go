package checkpoint_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/checkpoint/torchfile"
)

func FuzzSafetensors(f *testing.F) {
	path := filepath.Join(f.TempDir(), "model.safetensors")
	must(0, checkpoint.WriteTensors(path, graphs.Tensors{"a": graphs.Zeros(2, 3), "b": graphs.Zeros(1)}))
	f.Add(must(os.ReadFile(path)))
	f.Fuzz(func(t *testing.T, content []byte) {
		must(0, os.WriteFile(path, content, 0o644))
		tensors, _ := checkpoint.ReadTensors(path)
		for name, tensor := range tensors {
			if len(tensor.Bytes) > 2*len(content) {
				t.Errorf("%s has %d bytes", name, len(tensor.Bytes))
			}
		}
	})
}

func FuzzPickle(f *testing.F) {
	var s saved
	s.add("a", graphs.Zeros(2, 3))
	s.view("b", 0, 1, []int{2, 2}, []int{1, 3})
	f.Add(s.zip())
	f.Add(s.legacy())
	f.Fuzz(func(t *testing.T, content []byte) {
		tensors, _ := torchfile.Read(content)
		for name, tensor := range tensors {
			if size := len(tensor.Data()); uint64(size) != tensor.DataLen() || size > 32*len(content) {
				t.Errorf("%s has %d bytes and claims %d", name, size, tensor.DataLen())
			}
		}
	})
}

// FuzzConfig reads a configuration beside weights, and beside an ONNX model.
func FuzzConfig(f *testing.F) {
	native, onnx := f.TempDir(), f.TempDir()
	must(0, checkpointtest.Model{Hidden: 2, Labels: labels}.Write(native))
	must(0, must(checkpoint.Open(f.Context(), native, nil)).Export(onnx, graphs.FP32, graphs.InlineLimit))
	f.Add(must(os.ReadFile(filepath.Join(onnx, "config.json"))), false)
	f.Add([]byte(`{"model_type": "distilbert", "dim": 2, "n_heads": 1, "label2id": {"O": "0"}}`), false)
	f.Add([]byte(`{"model_type": "electra", "num_labels": 3, "architectures": ["ElectraForTokenClassification"]}`), false)
	f.Add([]byte(`{"model_type": "mpnet", "pad_token_id": 1, "max_position_embeddings": 9, "id2label": {"0": "a", "1": "b", "2": "c"}}`), true)
	f.Fuzz(func(_ *testing.T, content []byte, isONNX bool) {
		dir := map[bool]string{false: native, true: onnx}[isONNX]
		must(0, os.WriteFile(filepath.Join(dir, "config.json"), content, 0o644))
		if model, err := checkpoint.OpenSnapshot(dir, hub.Snapshot{Dir: dir}); err == nil {
			model.Encode([]string{"some", "words"})
			_, _ = model.TaggerWeights()
			_, _ = model.Fingerprint()
		}
	})
}
