package orchestrator_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator"
)

func (w *world) export(model string, precision graphs.Precision) string {
	w.Helper()
	job := orchestrator.Export{Model: model, Out: w.path()}
	job.Precision = precision
	w.check(job.Run(w.Context()))
	return job.Out
}

func (w *world) requireEntities(model string, view orchestrator.View) {
	w.Helper()
	words := vocabulary[:10]
	for word, tag := range w.tag(model, orchestrator.ModelOptions{View: view}, words)[0].Tags {
		if tag != entity(word) {
			w.Errorf("%s is %s, want %s", words[word], tag, entity(word))
		}
	}
}

func TestONNXAndNativeSourcesOfOtherWidthsTeachTogether(t *testing.T) {
	w := newWorld(t, corpus.NER)
	exported := w.export(w.source(48, entity), graphs.INT8)
	w.requireEntities(exported, "")

	job := w.transfer(entity, exported, w.source(16, entity))
	_, model := w.run(job)
	w.requireEntities(model, orchestrator.SourcesView)
	var manifest struct {
		Sources []struct {
			Hidden int `json:"hidden_size"`
			IOB2   bool
		}
	}
	w.check(json.Unmarshal(w.read(model, "polyview.json"), &manifest))
	if source := manifest.Sources[0]; source.Hidden != 48 || !source.IOB2 {
		t.Errorf("the exported source is %+v", source)
	}
	w.requireEntities(w.export(model, graphs.FP16), "")
}

func TestDistilBERTAndELECTRAAreTrained(t *testing.T) {
	w := newWorld(t, corpus.NER)
	for _, configure := range []func(*encoder.Config){
		func(c *encoder.Config) { c.ModelType, c.TokenTypes = "distilbert", 0 },
		func(c *encoder.Config) { c.ModelType, c.Embedding = "electra", 16 },
		func(c *encoder.Config) { c.ModelType, c.Embedding = "electra", 96 },
	} {
		job := w.finetune(w.corpus(160, entity))
		job.Encoder = w.path()
		w.check(checkpointtest.Model{Hidden: 32, Words: vocabulary, Configure: configure}.Write(job.Encoder))
		_, err := job.Run(w.Context())
		w.check(err)
		w.requireEntities(job.Out, "")
	}
}

func TestAnInterruptedExportLeavesNothing(t *testing.T) {
	w, parent := newWorld(t, corpus.NER), t.TempDir()
	job := orchestrator.Export{Model: w.model(16, []string{"O", "B-PER"}), Out: filepath.Join(parent, "out")}
	interrupted, cancel := context.WithCancel(w.Context())
	cancel()
	err := job.Run(interrupted)
	if left, _ := os.ReadDir(parent); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Fatalf("error %v, and %v is left", err, left)
	}
	w.check(job.Run(w.Context()))
	if left, _ := filepath.Glob(filepath.Join(parent, "*")); !slices.Equal(left, []string{job.Out}) {
		t.Errorf("the folder has %v", left)
	}
}
