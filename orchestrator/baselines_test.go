package orchestrator_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// wrongOn is right but for the words whose number leaves that remainder by three.
func wrongOn(remainder int) tagging {
	return func(word int) string {
		if word%3 == remainder {
			return partOfSpeech(word + 1)
		}
		return partOfSpeech(word)
	}
}

func TestAMajorityMendsEachSourcesMistakes(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, wrongOn(0)), w.source(16, wrongOn(1)), w.source(16, wrongOn(2)))
	job.Labeled, job.Oracles = nil, true
	for method, within := range map[orchestrator.Method][2]float64{
		orchestrator.DirectVote: {99, 100}, orchestrator.DirectGold: {100, 100}, orchestrator.DirectBest: {60, 80},
		orchestrator.HardVote: {99, 100}, orchestrator.HardMean: {99, 100}, orchestrator.HardCat: {95, 100},
	} {
		job.Method = method
		result, model := w.run(job)
		scores := result.Aggregated
		if method.Trains() {
			scores = result.Target
		}
		if scores.Accuracy < within[0] || scores.Accuracy > within[1] {
			t.Errorf("%s: %.2f, want %v", method, scores.Accuracy, within)
		}
		stored, err := orchestrator.Evaluate{Task: corpus.POS, Gold: job.Test, Model: model}.Run(t.Context())
		if method.IsOracle() != (err != nil) || err == nil && stored.Accuracy != scores.Accuracy {
			t.Errorf("%s: its folder scores %.2f, error %v", method, stored.Accuracy, err)
		}
	}
}

// The sources and their corpora are right, and the labelled sentences are enough, so no method has an excuse.
func TestEveryMethodLearnsEveryTask(t *testing.T) {
	for task, gold := range map[corpus.Task]tagging{corpus.NER: entity, corpus.POS: partOfSpeech, corpus.Dep: relation} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			source, data := w.source(16, gold), w.corpus(32, gold)
			job := w.transfer(gold, source, source)
			job.Unlabeled, job.SourceData = []corpus.File{w.corpus(32, gold)}, []corpus.File{data, data}
			job.Oracles, job.ScoresOnly = true, true
			job.Settings.Epochs, job.MultiView.RefineSteps, job.Rounds = 6, 20, 1
			for _, job.Method = range orchestrator.Methods() {
				job := job
				if job.Method == orchestrator.FinetuneOnly { // whose epochs are short, and have no refining steps after them
					job.Settings.Epochs = 12
				}
				result, out := w.run(job)
				if (result.Target != nil) != job.Method.Trains() || cmp.Or(result.Target, result.Aggregated).Headline() < 80 {
					t.Errorf("%s:\n%s", job.Method, result.Table())
				}
				if _, err := os.Stat(filepath.Join(out, "model.safetensors")); err == nil {
					t.Errorf("%s wrote a model", job.Method)
				}
			}
		})
	}
}

func TestTheSourcesDataTeachesWhatTheLabelledSentencesLack(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.transfer(entity)
	otherNames := func(word int) string {
		return map[string]string{"O": "O", "B-PER": "B-PERSON", "B-LOC": "S-LOCATION", "B-DATE": "B-DATE"}[entity(word)]
	}
	job.Labeled, job.SourceData = []corpus.File{w.corpus(2, entity)}, []corpus.File{w.corpus(160, otherNames)}
	job.Labels, job.MultiView.RefineSteps = []string{"PER", "LOC", "DATE"}, 0
	for method, within := range map[orchestrator.Method][2]float64{
		orchestrator.FinetuneOnly: {0, 70}, orchestrator.Unified: {99, 100}, orchestrator.SelfTraining: {95, 100},
	} {
		job.Method = method
		if result, _ := w.run(job); result.Target.F1 < within[0] || result.Target.F1 > within[1] {
			t.Errorf("%s: %.2f, want %v", method, result.Target.F1, within)
		}
	}
}

func TestTriTrainingResumesInAnyStage(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech)
	job.Method, job.SourceData, job.Dev = orchestrator.TriTraining, []corpus.File{w.corpus(100, partOfSpeech)}, w.corpus(20, partOfSpeech)
	job.Settings.Epochs, job.MultiView.RefineSteps, job.Rounds = 3, 2, 2
	result, unbroken := w.run(job)

	job.Out = w.path()
	runs := 0
	for err := context.Canceled; errors.Is(err, context.Canceled); runs++ {
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		job.Progress = func(p orchestrator.Progress) {
			if p.Stage == "training" {
				if steps++; steps == 14 {
					cancel()
				}
			}
		}
		if _, err = job.Run(ctx); !errors.Is(err, context.Canceled) {
			w.check(err)
		}
		cancel()
	}
	if log := w.log(job.Out); runs < 8 || !w.sameModel(unbroken, job.Out) || !slices.Equal(log, w.log(unbroken)) || log[len(log)-1].Step != result.Steps {
		t.Errorf("%d runs logged %d of %d steps, or gave another model", runs, len(log), result.Steps)
	}
}
