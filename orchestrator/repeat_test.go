package orchestrator_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/settings"
)

func TestAFinishedRunTakesANewLanguageFoldsAndWordsWithoutTraining(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.descendant(1, rightOnHalf(0)))
	job.Folds, job.MultiView.RefineSteps = 0, 4
	first, model := w.run(job)
	weights := w.read(model, "model.safetensors")

	job.Out, job.Language, job.Folds, job.Splitter.KeepWhole = model, "gl", 3, []string{"m.a.w."}
	job.Progress = func(p orchestrator.Progress) {
		if p.Stage == "training" {
			t.Error("it trained again")
		}
	}
	second, err := job.Run(t.Context())
	w.check(err)
	card, manifest := string(w.read(model, "README.md")), string(w.read(model, "polyview.json"))
	if first.Expected != nil || second.Expected == nil || !strings.Contains(card, "language: gl") || !strings.Contains(manifest, "m.a.w.") {
		t.Errorf("expected score %v\n%s\n%s", second.Expected, card, manifest)
	}
	third, err := job.Run(t.Context())
	if w.check(err); third.Estimate != nil || third.Expected == nil || !slices.Equal(weights, w.read(model, "model.safetensors")) {
		t.Error("a third run did work, or the weights changed")
	}

	w.check(os.WriteFile(filepath.Join(model, "README.md"), []byte(card+"My own words."), 0o644))
	job.Language = "pt"
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "move it away") || string(w.read(model, "README.md")) != card+"My own words." {
		t.Errorf("with an edited card: %v", err)
	}
}

func TestARunThatHasBegunFollowsItsRecordedRecipe(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, partOfSpeech))
	job.Start, job.Settings.Epochs, job.Folds = settings.StartEncoder, 1, 0
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.Progress = func(p orchestrator.Progress) {
		if p.Stage == "training" && p.Done == 2 {
			cancel()
		}
	}
	if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	// This is how the folder would look if the default had been 7 when the run began.
	asTuned := strings.Replace(string(w.read(job.Out, "run.json")), `"steps": 60`, `"steps": 7`, 1)
	w.check(os.WriteFile(filepath.Join(job.Out, "run.json"), []byte(asTuned), 0o644))
	_, err := job.Run(t.Context())
	w.check(err)
	if log := w.log(job.Out); !log[len(log)-7].Refining || log[len(log)-8].Refining {
		t.Errorf("%+v", log)
	}
}

func TestOneSourceWithoutLabelsGivesAModel(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.transfer(entity, w.descendant(1, entity))
	job.Labeled = nil
	if result, _ := w.run(job); result.Target.F1 != result.Sources[0].Scores.F1 || result.Target.F1 < 95 {
		t.Error(result.Table())
	}
}

func TestARunThatTookNoStepLeavesItsFolderFree(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.finetune(w.corpus(8, partOfSpeech))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.Progress = func(orchestrator.Progress) { cancel() }
	if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) || !folder.Out(job.Out).Has(folder.LogFile) {
		t.Fatal(err)
	}
	job.Settings.Epochs = 1
	_, err := job.Run(t.Context())
	w.check(err)
}
