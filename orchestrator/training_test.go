package orchestrator_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/training"
)

func (w *world) log(model string) (records []training.Record) {
	for line := range bytes.Lines(w.read(model, "log.jsonl")) {
		var record training.Record
		w.check(json.Unmarshal(line, &record))
		records = append(records, record)
	}
	return records
}

func (w *world) editConfig(model string, replacements ...string) {
	edited := strings.NewReplacer(replacements...).Replace(string(w.read(model, "config.json")))
	w.check(os.WriteFile(filepath.Join(model, "config.json"), []byte(edited), 0o644))
}

func TestDropoutIsOnInTrainingAndOffInPrediction(t *testing.T) {
	w := newWorld(t, corpus.NER)
	// One sentence again and again, at rates that move no weight: only dropout can change the loss.
	train := w.corpus(1, entity)
	differentLosses := func() (int, string) {
		job := w.finetune(train)
		job.Labels = []string{"PER", "LOC", "DATE"}
		job.Settings.Epochs, job.Settings.LearningRate, job.Settings.HeadRate = 8, 1e-30, 0
		_, err := job.Run(t.Context())
		w.check(err)
		losses := map[float64]bool{}
		for _, record := range w.log(job.Out) {
			losses[record.Loss] = true
		}
		return len(losses), job.Out
	}
	with, model := differentLosses()
	off := []string{`dropout_prob": 0.1`, `dropout_prob": 0`}
	w.editConfig(w.encoder, off...)
	if without, _ := differentLosses(); with != 8 || without != 1 {
		t.Errorf("8 steps had %d different losses with dropout, and %d without", with, without)
	}

	before := w.tag(model, orchestrator.ModelOptions{}, vocabulary)
	w.editConfig(model, off...)
	if difference := cmp.Diff(before, w.tag(model, orchestrator.ModelOptions{}, vocabulary)); difference != "" {
		t.Errorf("the dropout rate changes predictions: %s", difference)
	}
}

func TestTheSeedDecidesTheModelAndTheStoreIsReused(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.transfer(entity, w.source(16, entity))
	job.Settings.Epochs, job.Threads = 1, 2
	_, first := w.run(job)

	job.Progress = func(p orchestrator.Progress) {
		if strings.HasPrefix(p.Stage, "extracting") {
			t.Error("a source ran again")
		}
	}
	_, second := w.run(job)
	job.Settings.Seed++
	if _, third := w.run(job); !w.sameModel(first, second) || w.sameModel(first, third) {
		t.Error("the weights are not a function of the seed")
	}
}

func TestTheWholeEncoderIsTrained(t *testing.T) {
	w := newWorld(t, corpus.NER)
	before, err := checkpoint.ReadTensors(filepath.Join(w.encoder, "model.safetensors"))
	w.check(err)
	_, model := w.run(w.transfer(entity, w.source(16, entity)))
	after, err := checkpoint.ReadTensors(filepath.Join(model, "model.safetensors"))
	w.check(err)
	for name, tensor := range before {
		if same := slices.Equal(tensor.Floats(), after["bert."+name].Floats()); same != strings.HasSuffix(name, "key.bias") {
			t.Errorf("%s unchanged: %v", name, same)
		}
	}
}

func TestTheBestDevelopmentEpochIsKept(t *testing.T) {
	w := newWorld(t, corpus.POS)
	// The development set contradicts what is taught, so the model does best on it early.
	job := w.finetune(w.corpus(500, partOfSpeech))
	job.Dev = w.corpus(60, func(word int) string { return partOfSpeech(word + 1) })
	job.Settings.LearningRate, job.Settings.HeadRate, job.Settings.Epochs = 1e-4, 1e-3, 4
	result, err := job.Run(t.Context())
	w.check(err)
	best := slices.MaxFunc(result.Dev, func(a, b orchestrator.EpochScores) int { return int(1e3 * (a.Target.Accuracy - b.Target.Accuracy)) })
	stored, err := orchestrator.Evaluate{Task: corpus.POS, Gold: job.Dev, Model: job.Out}.Run(t.Context())
	w.check(err)
	if len(result.Dev) != 4 || best.Epoch == 4 || result.KeptStep != best.Step || stored.Accuracy != best.Target.Accuracy {
		t.Errorf("kept step %d with %.2f; the best is %d with %.2f", result.KeptStep, stored.Accuracy, best.Step, best.Target.Accuracy)
	}
}

func TestEveryWordOfALongSentenceIsLearntAndTagged(t *testing.T) {
	w := newWorld(t, corpus.NER)
	// The one entity is the last word, far past the encoder's 32 positions, and after words
	// that give no piece, many pieces and a special token's spelling.
	words := append(slices.Repeat([]string{"w0", "w2"}, 617), "\u200e", strings.Repeat("a", 90), "[SEP]", "w1")
	train := corpus.File{Path: w.path()}
	w.check(os.WriteFile(train.Path, []byte(strings.Join(words, " O\n")+" B-PER\n"), 0o644))
	job := w.finetune(train)
	job.Settings.Epochs = 60
	_, err := job.Run(t.Context())
	w.check(err)
	tags := w.tag(job.Out, orchestrator.ModelOptions{}, words)[0].Tags
	if want := append(slices.Repeat([]string{"O"}, 1237), "B-PER"); !slices.Equal(tags, want) {
		t.Errorf("%d tags, ending in %v", len(tags), tags[len(tags)-5:])
	}
}

func TestAnInterruptedJobCanRunAgainAndAFinishedOneIsKept(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.finetune(w.corpus(50, entity))
	job.Settings.Epochs = 8
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := job
	interrupted.Progress = func(p orchestrator.Progress) {
		if p.Done == 3 {
			if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "another job") {
				t.Errorf("a second job on the same folder: %v", err)
			}
			cancel()
		}
	}
	if _, err := interrupted.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v", err)
	}
	_, err := job.Run(t.Context())
	w.check(err)
	if result, err := job.Run(t.Context()); err != nil || result.Steps != 32 || len(w.log(job.Out)) != 32 {
		t.Errorf("a third run: error %v, and %d steps in the log", err, len(w.log(job.Out)))
	}
}

func TestOneModelServesSeveralGoroutines(t *testing.T) {
	w := newWorld(t, corpus.NER)
	_, dir := w.run(w.transfer(entity, w.source(16, entity)))
	for _, view := range []orchestrator.View{orchestrator.TargetView, orchestrator.SourcesView} {
		model, err := orchestrator.OpenModel(t.Context(), dir, orchestrator.ModelOptions{View: view})
		w.check(err)
		var group sync.WaitGroup
		for word := range 8 {
			group.Go(func() {
				got, err := model.Tag(t.Context(), [][]string{nil, vocabulary[word : word+4]})
				if err != nil || len(got[0].Tags) > 0 || got[1].Tags[0] != entity(word) {
					t.Errorf("%s view, word %d: %v, error %v", view, word, got, err)
				}
			})
		}
		group.Wait()
		w.check(model.Close())
	}
}
