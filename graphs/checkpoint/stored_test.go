package checkpoint_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

func compileFrozen(model *checkpoint.Checkpoint, weights graphs.Tensors, precision graphs.Precision, target graphs.Target) graphs.Program {
	e := encoder.Encoder{Config: model.Config, Weights: weights, Frozen: model.Config.Layers, Precision: precision}
	return target.Compile(graphs.Output{Name: "states", Value: e.Forward().Words})
}

// reader opens a program, and returns a function that reads one sentence with it.
func reader(t *testing.T, model *checkpoint.Checkpoint, program graphs.Program, options runtime.Options) func() ([]float32, error) {
	session := must(runtime.Open(t.Context(), program, options))
	t.Cleanup(func() { _ = session.Close() })
	batch := subword.NewBatch([]subword.Sentence{model.Encode([]string{"the", "cat", "saw", "the", "dog"})})
	return func() ([]float32, error) {
		outputs, err := session.Run(model.Config.Feed(batch))
		if err != nil {
			return nil, err
		}
		return outputs["states"].Floats(), nil
	}
}

func TestWeightsLeftInTheirFileGiveTheSameResult(t *testing.T) {
	model := tagger(t, unchanged)
	for _, precision := range []graphs.Precision{graphs.FP32, graphs.FP16, graphs.INT8} {
		for _, options := range []runtime.Options{{Threads: 2}, {Threads: 2, Standard: true}} {
			for _, looksUp := range []bool{true, false} {
				target := options.Target()
				target.LooksUp = looksUp
				stored := compileFrozen(model, must(model.FrozenWeights()), precision, target)
				loaded := compileFrozen(model, must(model.TaggerWeights()), precision, target)
				if !slices.Equal(must(reader(t, model, stored, options)()), must(reader(t, model, loaded, options)())) {
					t.Errorf("%s, %+v: the results differ", precision, options)
				}
				for name := range stored.Resident {
					if name == encoder.PieceTable && looksUp || name != encoder.PieceTable && encoder.IsLarge(name) && precision != graphs.FP32 {
						t.Errorf("%s, %+v: %s is in memory as float32", precision, options, name)
					}
				}
			}
		}
	}
}

func TestAModelInUseMayBeDeletedButNotOverwritten(t *testing.T) {
	options := runtime.Options{Threads: 1}
	for change, wantError := range map[string]bool{"deleted": false, "overwritten": true} {
		model := tagger(t, unchanged)
		weights := must(model.FrozenWeights())
		read := reader(t, model, compileFrozen(model, weights, graphs.INT8, options.Target()), options)
		before, path := must(read()), filepath.Join(model.Snapshot.Dir, "model.safetensors")
		if wantError {
			must(0, os.WriteFile(path, []byte("another model"), 0o644))
		} else {
			must(0, os.Remove(path))
		}
		after, readErr := read()
		session, openErr := runtime.Open(t.Context(), compileFrozen(model, weights, graphs.INT8, options.Target()), options)
		if openErr == nil {
			must(0, session.Close())
		}
		for _, err := range []error{readErr, openErr} {
			if told := err != nil && strings.Contains(err.Error(), "changed while"); told != wantError || !wantError && !slices.Equal(before, after) {
				t.Errorf("%s: error %v", change, err)
			}
		}
	}
}

func TestAStoredTensorIsCopiedFromItsFileUnlessThatHasChanged(t *testing.T) {
	table := graphs.Normal(rand.New(rand.NewPCG(1, 1)), 1, 700, 1000) // several stretches
	stored := graphs.Tensor{Type: graphs.Float32, Dims: table.Dims, Stored: inMemory(table.Floats())}
	path := filepath.Join(t.TempDir(), "copy.safetensors")
	must(0, checkpoint.WriteTensors(path, graphs.Tensors{"a": graphs.Vector[float32](1), "b": stored, "c": graphs.Vector[float32](2)}))
	if read := must(checkpoint.ReadTensors(path)); !slices.Equal(read["b"].Floats(), table.Floats()) || read["a"].Floats()[0] != 1 || read["c"].Floats()[0] != 2 {
		t.Error("the copy differs")
	}

	model := tagger(t, unchanged)
	weights := must(model.FrozenWeights())
	must(0, os.WriteFile(filepath.Join(model.Snapshot.Dir, "model.safetensors"), []byte("another model"), 0o644))
	if err := checkpoint.WriteTensors(path, weights); err == nil || !strings.Contains(err.Error(), "changed while") || len(must(checkpoint.ReadTensors(path))) != 3 {
		t.Errorf("error %v", err)
	}
}

type inMemory []float32

func (m inMemory) Read(into []float32, starts ...int) error {
	copy(into, m[starts[0]:][:len(into)])
	return nil
}
