package checkpoint_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

const peft, adapted = "base_model.model.", "encoder.layer.1.intermediate.dense" // which is [16, 8]

func lora(rank int) graphs.Tensors {
	random := rand.New(rand.NewPCG(1, 2))
	return graphs.Tensors{
		peft + "bert." + adapted + ".lora_A.weight": graphs.Normal(random, 1, rank, 8),
		peft + "bert." + adapted + ".lora_B.weight": graphs.Normal(random, 1, 16, rank),
		peft + "bert.pooler.dense.lora_A.weight":    graphs.Zeros(rank, 8),
	}
}

// adapt writes an adapter for the base into dir, and opens it.
func adapt(t *testing.T, dir string, base *checkpoint.Checkpoint, settings string, tensors graphs.Tensors) (*checkpoint.Checkpoint, error) {
	config := map[string]any{"peft_type": "LORA", "task_type": "TOKEN_CLS", "lora_alpha": 6, "base_model_name_or_path": base.Name, "alpha_pattern": struct{}{}}
	must(0, json.Unmarshal([]byte(settings), &config))
	must(0, checkpoint.WriteJSON(filepath.Join(dir, "adapter_config.json"), config))
	must(0, checkpoint.WriteTensors(filepath.Join(dir, "adapter_model.safetensors"), tensors))
	return checkpoint.Open(t.Context(), dir, nil)
}

func TestAnAdapterIsMergedAloneOrBesideItsBase(t *testing.T) {
	const rank = 4
	for settings, scale := range map[string]float32{`{}`: 6.0 / rank, `{"use_rslora": true}`: 3} {
		base, tensors := tagger(t, unchanged), lora(rank)
		before, want := must(base.Fingerprint()), must(base.TaggerWeights())
		a, b := tensors[peft+"bert."+adapted+".lora_A.weight"].Floats(), tensors[peft+"bert."+adapted+".lora_B.weight"].Floats()
		sum := graphs.Zeros(16, 8)
		for i := range sum.Floats() {
			sum.Floats()[i] = want[adapted+".weight"].Floats()[i]
			for r := range rank {
				sum.Floats()[i] += scale * b[i/8*rank+r] * a[r*8+i%8]
			}
		}
		delete(want, adapted+".weight")

		for _, dir := range []string{t.TempDir(), base.Name} {
			model := must(adapt(t, dir, base, settings, tensors))
			got := must(model.TaggerWeights())
			for i, element := range got[adapted+".weight"].Floats() {
				if math.Abs(float64(element-sum.Floats()[i])) > 1e-5 {
					t.Fatalf("%s: element %d is %v, want %v", settings, i, element, sum.Floats()[i])
				}
			}
			delete(got, adapted+".weight")
			if !cmp.Equal(got, want) || !cmp.Equal(model.Labels, labels) || must(model.Fingerprint()) == before {
				t.Errorf("%s: other weights or the labels changed, or the fingerprint did not", settings)
			}
		}
	}
}

func TestAnAdapterMayBringTheHeadAndChangeTheEmbeddings(t *testing.T) {
	base := tagger(t, func(stored graphs.Tensors) { delete(stored, task.HeadWeight) })
	a, b := graphs.Zeros(1, base.Config.Vocabulary), graphs.Zeros(8, 1)
	a.Floats()[3], b.Floats()[5] = 1, 1
	tensors := graphs.Tensors{
		peft + task.HeadWeight: graphs.Zeros(2, 8), peft + task.HeadBias: graphs.Vector[float32](1, 2),
		peft + "bert.embeddings.word_embeddings.lora_embedding_A": a, peft + "bert.embeddings.word_embeddings.lora_embedding_B": b,
	}
	model := must(adapt(t, t.TempDir(), base, `{}`, tensors))
	got := must(model.TaggerWeights())
	want := must(base.EncoderWeights())[encoder.PieceTable].Floats()[3*8+5] + 6
	if got[encoder.PieceTable].Floats()[3*8+5] != want || got[task.HeadBias].Floats()[1] != 2 || !cmp.Equal(model.Labels, []string{"LABEL_0", "LABEL_1"}) {
		t.Errorf("labels %v, bias %v", model.Labels, got[task.HeadBias].Floats())
	}
	wantError(t, must(adapt(t, t.TempDir(), base, `{"task_type": "SEQ_CLS"}`, tensors)).CheckTagger(), "no trained head")
}

func TestAnAdapterThatCannotBeMergedIsNeverIgnored(t *testing.T) {
	base := tagger(t, unchanged)
	for settings, want := range map[string]string{
		`{"peft_type": "IA3"}`: "IA3", `{"use_dora": true}`: "use_dora",
		`{"init_lora_weights": "pissa"}`: "pissa", `{"alpha_pattern": {"query": 2}}`: "alpha_pattern",
	} {
		_, err := adapt(t, t.TempDir(), base, settings, lora(2))
		wantError(t, err, want, "merge_and_unload")
	}
	for want, extra := range map[string]graphs.Tensors{
		"no place":            {peft + "bert.encoder.layer.7.output.dense.lora_A.weight": graphs.Zeros(2, 16)},
		"has no place":        {peft + "roberta." + adapted + ".lora_A.weight": graphs.Zeros(2, 8)},
		"don't fit":           {peft + "bert." + adapted + ".lora_B.weight": graphs.Zeros(8, 2)},
		"don't fit its shape": {peft + "bert.encoder.layer.0.output.dense.lora_A.weight": graphs.Zeros(2, 16)},
	} {
		tensors := lora(2)
		maps.Copy(tensors, extra)
		model, err := adapt(t, t.TempDir(), base, `{}`, tensors)
		if err == nil {
			err = model.CheckTagger()
		}
		wantError(t, err, want)
	}
	must(adapt(t, base.Name, base, `{}`, lora(2)))
	must(0, os.Remove(filepath.Join(base.Name, "adapter_model.safetensors")))
	_, err := checkpoint.Open(t.Context(), base.Name, nil)
	wantError(t, err, "no adapter_model.safetensors")
}
