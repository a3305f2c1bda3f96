package orchestrator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/store"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/runtimetest"
)

// enoughToRound is a number of sentences for which a precision below float32 is tried.
const enoughToRound = 1700

func (w *world) extraction(source string, input corpus.File) orchestrator.Extract {
	job := orchestrator.Extract{Sources: []string{source}, Input: input}
	job.Store, job.Threads, job.Device = w.path(), 1, "cpu"
	return job
}

// extract returns the job's messages, and how many sentences it ran its source on for the store.
func (w *world) extract(job orchestrator.Extract) (messages string, ran int64) {
	job.Notify = func(message string) { messages += message + "\n" }
	job.Progress = func(p orchestrator.Progress) {
		if strings.HasPrefix(p.Stage, "extracting") {
			ran = p.Done
		}
	}
	w.check(job.Run(w.Context()))
	return messages, ran
}

// stored prints the labels that the job's store has in one precision, or "" where it has none.
func (w *world) stored(job orchestrator.Extract, precision graphs.Precision) (labels []string) {
	model, err := checkpoint.Open(w.Context(), job.Sources[0], nil)
	w.check(err)
	fingerprint, err := model.Fingerprint()
	w.check(err)
	shelf, err := store.Open(job.Store, store.Source{Fingerprint: fingerprint, Labels: len(model.Labels), Hidden: model.Config.Hidden})
	w.check(err)
	w.check(shelf.Admit(func(a store.Arithmetic) bool { return precision == "" || a.Precision == precision }))
	input, err := corpus.ReadWords(job.Input)
	w.check(err)
	for _, sentence := range input.Sentences {
		key, printed := store.KeyOf(sentence.Words), ""
		found, err := shelf.Has(key)
		if w.check(err); found {
			soft, err := shelf.Get([]store.Key{key})
			w.check(err)
			printed = fmt.Sprintf("%.5f %04x", soft[0].Probabilities, soft[0].States)
		}
		labels = append(labels, printed)
	}
	w.check(shelf.Close())
	return labels
}

func TestFourShardsGiveTheLabelsOfOneProcess(t *testing.T) {
	w := newWorld(t, corpus.NER)
	whole := w.extraction(w.source(32, entity), w.corpus(enoughToRound, entity))
	messages, all := w.extract(whole)
	want := w.stored(whole, graphs.INT8)
	if !strings.Contains(messages, "using int8") || slices.Contains(want, "") {
		t.Fatalf("the store is not complete in int8:\n%s", messages)
	}

	sharded := whole
	sharded.Store = w.path()
	var shards errgroup.Group
	var shares [4]int64
	for i := range shares {
		job := sharded
		job.Shard = orchestrator.Shard{Index: i + 1, Count: len(shares)}
		job.Progress = func(p orchestrator.Progress) { shares[i] = p.Done } // extracting is the last stage
		shards.Go(func() error { return job.Run(t.Context()) })
	}
	w.check(shards.Wait())
	if shares[0]+shares[1]+shares[2]+shares[3] != all || slices.Min(shares[:]) < all/5 {
		t.Errorf("the shards took %v of %d sentences", shares, all)
	}
	if !slices.Equal(w.stored(sharded, graphs.INT8), want) {
		t.Error("the shards' labels differ from one process's")
	}
	if messages, ran := w.extract(sharded); ran > 0 || strings.Contains(messages, "using") {
		t.Errorf("a second run ran the source:\n%s", messages)
	}
}

func TestTheStoreIsReusedUnlessAnotherPrecisionIsAskedFor(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.extraction(w.model(32, []string{"O", "B-PER"}), w.corpus(20, entity))
	for _, step := range []struct {
		precision graphs.Precision
		runs      bool
	}{{graphs.INT8, true}, {graphs.FP32, true}, {graphs.AutoPrecision, false}, {graphs.INT8, false}, {graphs.FP16, true}} {
		job.Precision = step.precision
		if _, ran := w.extract(job); ran > 0 != step.runs {
			t.Errorf("%s: ran on %d sentences", step.precision, ran)
		}
	}
	if best := w.stored(job, ""); !slices.Equal(best, w.stored(job, graphs.FP32)) || slices.Equal(best, w.stored(job, graphs.INT8)) {
		t.Error("of several precisions, float32 is not the one that is read")
	}
}

func TestTaggingIsInFloat32UnlessAsked(t *testing.T) {
	w := newWorld(t, corpus.NER)
	model := w.model(32, []string{"O", "B-PER"})
	confidences := func(precision graphs.Precision) []float32 {
		return w.tag(model, orchestrator.ModelOptions{Options: orchestrator.Options{Precision: precision}}, vocabulary)[0].Confidences
	}
	if byDefault := confidences(""); !slices.Equal(byDefault, confidences(graphs.FP32)) || slices.Equal(byDefault, confidences(graphs.INT8)) {
		t.Error("the default is not float32, or int8 is")
	}
}

func TestATaggerIsLearntInInt8(t *testing.T) {
	runtimetest.EachSet(t, func(t *testing.T, options runtime.Options) {
		t.Setenv(runtime.KernelsVariable, options.Kernels)
		w := newSerialWorld(t, corpus.NER)
		job := w.finetune(w.corpus(160, entity))
		job.Precision, job.Settings.FreezeLayers, job.Test = graphs.INT8, 1, w.corpus(60, entity)
		result, err := job.Run(t.Context())
		w.check(err)
		made, err := folder.ReadManifest(job.Out)
		w.check(err)
		if result.Target.Headline() < 99 || made.TrainedIn != graphs.INT8 {
			t.Errorf("F1 %.1f in %s", result.Target.Headline(), made.TrainedIn)
		}
		confidences := func(precision graphs.Precision) []float32 {
			return w.tag(job.Out, orchestrator.ModelOptions{Options: orchestrator.Options{Precision: precision}}, vocabulary)[0].Confidences
		}
		if byDefault := confidences(""); !slices.Equal(byDefault, confidences(graphs.INT8)) || slices.Equal(byDefault, confidences(graphs.FP32)) {
			t.Error("it does not tag in int8 by default, or not in float32 when asked")
		}
	})
}
