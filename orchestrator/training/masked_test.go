package training

import (
	"math/rand/v2"
	"testing"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network/masked"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/orttraining/orttrainingtest"
)

// maskedRun has 12 steps on one batch, which is masked anew for each.
func maskedRun(t *testing.T) (Run, *masked.Text) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	must(t, checkpointtest.Model{Hidden: testHidden, Masked: true}.Write(dir))
	model, err := checkpoint.Open(t.Context(), dir, nil)
	must(t, err)
	sentences := make([][]string, 24)
	for i := range sentences {
		for range 2 + random.IntN(12) {
			sentences[i] = append(sentences[i], string([]rune{'a' + random.Int32N(9), 'a' + random.Int32N(9)}))
		}
	}
	text, err := masked.Read(model, sentences)
	must(t, err)
	run := Run{Network: text.Network, Examples: text.Windows, Vary: text.Hide, Stages: []recipe.Stage{{}}, Settings: settings.Steps{LearningRate: 3e-4, HeadRate: 1e-3}}
	for range 12 {
		run.Steps = append(run.Steps, Step{Examples: dataset.Indices(len(text.Windows)), Labeled: true})
	}
	return run, text
}

// trainedOnMaskedWords returns the losses, with that on held-out text as the last, and the weights by name.
func trainedOnMaskedWords(t *testing.T, engine settings.Engine, options runtime.Options, precision graphs.Precision) map[string][]float32 {
	run, text := maskedRun(t)
	run.Engine, run.Runtime, run.Precision = engine, options, precision
	var losses []float32
	run.AfterStep = func(record Record) error {
		losses = append(losses, float32(record.Loss))
		return nil
	}
	must(t, run.Train(t.Context()))
	grasp, err := text.Grasp(t.Context(), options, precision)
	must(t, err)
	numbers := map[string][]float32{"losses": append(losses, float32(grasp.Loss))}
	for name, weight := range text.Weights() {
		numbers[name] = weight.Floats()
	}
	return numbers
}

func TestBothEnginesAndInt8LearnMaskedWordsAlike(t *testing.T) {
	orttrainingtest.Use(t)
	options := runtime.Options{Threads: 1}
	want := trainedOnMaskedWords(t, settings.Session, options, graphs.FP32)
	expectWithin(t, "the training API", trainedOnMaskedWords(t, settings.ORTTraining, options, graphs.FP32), want, 1e-3)
	// The losses are about 6, so this is 2% of them.
	expectWithin(t, "int8", trainedOnMaskedWords(t, settings.Session, options, graphs.INT8), want, 0.12)
}
