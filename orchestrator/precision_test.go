package orchestrator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
)

// fragileSource has an outlier channel in each layer, which float32 cancels exactly and int8 can't.
func (w *world) fragileSource(tag tagging) string {
	const hidden, outlier = 32, 1 << 14
	source := w.source(hidden, tag)
	weights, err := checkpoint.ReadTensors(filepath.Join(source, "model.safetensors"))
	w.check(err)
	for name, value := range weights {
		layer, isValue := strings.CutSuffix(name, "self.value.weight")
		if !isValue {
			continue
		}
		weights[layer+"self.value.bias"].Floats()[0] *= outlier
		for i := range hidden {
			value.Floats()[i] *= outlier
			weights[layer+"output.dense.weight"].Floats()[i*hidden] /= outlier
		}
		// One inner unit becomes huge, and nothing reads it.
		layer = strings.TrimSuffix(layer, "attention.")
		weights[layer+"intermediate.dense.bias"].Floats()[0] = outlier
		for i := range hidden {
			weights[layer+"output.dense.weight"].Floats()[i*2*hidden] = 0
		}
	}
	w.check(checkpoint.WriteTensors(filepath.Join(source, "model.safetensors"), weights))
	w.check(os.Remove(filepath.Join(source, "polyview.json"))) // it is no longer the model that was trained
	return source
}

func (w *world) f1(model string, gold corpus.File, precision graphs.Precision) float64 {
	job := orchestrator.Evaluate{Task: w.task, Model: model, Gold: gold}
	job.Threads, job.Precision = 1, precision
	scores, err := job.Run(w.Context())
	w.check(err)
	return scores.Headline()
}

// stages runs the job, and returns its messages and the first word of each stage that it began.
func (w *world) stages(job orchestrator.Extract) (messages string, stages []string) {
	job.Notify = func(message string) { messages += message + "\n" }
	job.Progress = func(p orchestrator.Progress) {
		if p.Done == 0 {
			stages = append(stages, strings.Fields(p.Stage)[0])
		}
	}
	w.check(job.Run(w.Context()))
	return messages, stages
}

func (w *world) expectStages(job orchestrator.Extract, says string, want ...string) {
	w.Helper()
	if messages, stages := w.stages(job); !slices.Equal(stages, want) || !strings.Contains(messages, says) {
		w.Errorf("stages %q, want %q and %q in:\n%s", stages, want, says, messages)
	}
}

func TestASourceThatInt8DamagesNeverLendsItsInt8Labels(t *testing.T) {
	w := newWorld(t, corpus.NER)
	source, text := w.fragileSource(entity), w.corpus(300, entity)
	if exact, rounded := w.f1(source, text, ""), w.f1(source, text, graphs.INT8); rounded > exact-1 {
		t.Fatalf("F1 is %.1f in float32 and %.1f in int8, which is no damage", exact, rounded)
	}
	job := w.extraction(source, text)
	unchecked := job
	unchecked.Precision = graphs.INT8
	w.expectStages(unchecked, "", "extracting")
	w.expectStages(job, "using fp32", "checking", "extracting")

	job.Input = w.corpus(300, entity)
	unchecked.Input = job.Input
	w.expectStages(unchecked, "", "extracting")
	w.expectStages(job, "using fp32", "extracting")
	if slices.Contains(w.stored(job, graphs.FP32), "") {
		t.Error("the store is not complete in float32")
	}
}

func TestAVerdictServesLaterJobsHoweverSmall(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.extraction(w.source(32, entity), w.corpus(300, entity))
	w.expectStages(job, "using int8", "checking", "extracting")
	job.Input = w.corpus(5, entity)
	w.expectStages(job, "using int8", "extracting")
	if slices.Contains(w.stored(job, graphs.INT8), "") {
		t.Error("the small text is not in int8")
	}
}

func TestUncheckedLabelsAreUsedOnlyOnceTheSourceHasPassed(t *testing.T) {
	w := newWorld(t, corpus.NER)
	source, small, large := w.source(32, entity), w.corpus(5, entity), w.corpus(300, entity)
	for _, asReleased := range []bool{false, true} {
		job := w.extraction(source, small)
		job.Precision = graphs.INT8
		w.extract(job)
		job.Input = large
		w.extract(job)
		chunks, err := filepath.Glob(job.Store + "/*/*.*.chunk")
		w.check(err)
		for i := 0; asReleased && i < len(chunks); i++ { // the first release named no kind of arithmetic
			w.check(os.Rename(chunks[i], filepath.Join(filepath.Dir(chunks[i]), fmt.Sprintf("%032x.chunk", i))))
		}

		job.Precision, job.Input = "", small
		w.expectStages(job, "", "extracting")
		job.Input = large
		w.expectStages(job, "all soft labels are in the store", "checking")
	}
}

func (w *world) predict(job orchestrator.Predict, precision graphs.Precision) string {
	var out strings.Builder
	job.Threads, job.Precision, job.OutputFormat = 1, precision, corpus.FormatJSONL
	w.check(job.Run(w.Context(), &out))
	return out.String()
}

func TestPredictRoundsOnlyALargeInputOfAModelThatPasses(t *testing.T) {
	w := newWorld(t, corpus.NER)
	sound, small, large := w.source(32, entity), w.corpus(300, entity), w.corpus(900, entity)
	fragile := w.fragileSource(entity)
	sourcesOnly := func(source string) string {
		job := w.transfer(entity, source)
		job.Method = orchestrator.DirectMean
		_, out := w.run(job)
		return out
	}
	for name, c := range map[string]struct {
		job         orchestrator.Predict
		want, other graphs.Precision
	}{
		"small":          {orchestrator.Predict{Model: sound, Input: small}, graphs.FP32, graphs.INT8},
		"large":          {orchestrator.Predict{Model: sound, Input: large}, graphs.INT8, graphs.FP32},
		"fragile":        {orchestrator.Predict{Model: fragile, Input: large}, graphs.FP32, graphs.INT8},
		"sound source":   {orchestrator.Predict{Model: sourcesOnly(sound), Input: large}, graphs.INT8, graphs.FP32},
		"fragile source": {orchestrator.Predict{Model: sourcesOnly(fragile), Input: large}, graphs.FP32, graphs.INT8},
	} {
		want, other := w.predict(c.job, c.want), w.predict(c.job, c.other)
		if got := w.predict(c.job, ""); got != want || got == other {
			t.Errorf("%s: the default is not %s", name, c.want)
		}
		c.job.Store = w.path()
		w.predict(c.job, graphs.INT8)
		if w.predict(c.job, "") != want {
			t.Errorf("%s: with unchecked labels in the store, the default is not %s", name, c.want)
		}
	}
}

func TestTheFinalScoreIsThatOfEvalInTheSamePrecision(t *testing.T) {
	w := newWorld(t, corpus.NER)
	fragile, labeled, test := w.fragileSource(entity), w.corpus(4, entity), w.corpus(300, entity)
	scores := map[graphs.Precision]float64{}
	for _, precision := range []graphs.Precision{graphs.AutoPrecision, graphs.INT8} {
		job := w.finetune(labeled)
		job.Encoder, job.Start, job.Precision, job.Test = "", fragile, precision, test
		job.Settings.Epochs, job.Settings.LearningRate, job.Settings.HeadRate = 1, 1e-12, 1e-12
		result, err := job.Run(t.Context())
		w.check(err)
		scores[precision] = result.Target.Headline()
		if want := w.f1(job.Out, test, precision); scores[precision] != want {
			t.Errorf("in %s the job has %.2f F1, and eval %.2f", precision, scores[precision], want)
		}
	}
	if scores[graphs.INT8] == scores[graphs.AutoPrecision] {
		t.Errorf("the precisions can't be told apart: %v", scores)
	}
}
