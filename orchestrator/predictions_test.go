package orchestrator_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// predictionsFor writes what a system that tags as tag does makes of the files. A parser's heads are the right ones.
func (w *world) predictionsFor(tag tagging, files ...corpus.File) string {
	var text strings.Builder
	for _, file := range files {
		for line := range strings.Lines(string(w.read(file.Path))) {
			fields := strings.Fields(line)
			switch len(fields) {
			case 2:
				fields[1] = tag(slices.Index(vocabulary, fields[0]))
			case 10:
				fields[7] = tag(slices.Index(vocabulary, fields[1]))
			}
			text.WriteString(strings.Join(fields, "\t") + "\n")
		}
	}
	path := w.path()
	w.check(os.WriteFile(path, []byte(text.String()), 0o644))
	return path
}

func (w *world) runSaying(job orchestrator.Transfer) (result *orchestrator.Result, model, said string) {
	job.Notify = func(message string) { said += message + "\n" }
	result, model = w.run(job)
	return result, model, said
}

func TestFilesOfPredictionsAloneTeachEveryTask(t *testing.T) {
	// Each system is wrong on a few words, and the parser calls the root as spaCy does.
	wrongOnOne := func(right tagging, word int, label string) tagging {
		return func(number int) string {
			if number == word {
				return label
			}
			return strings.Replace(right(number), "root", "ROOT", 1)
		}
	}
	for task, c := range map[corpus.Task]struct {
		gold  tagging
		wrong string
	}{corpus.NER: {entity, "B-LOC"}, corpus.POS: {partOfSpeech, "DET"}, corpus.Dep: {relation, "amod"}} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			job := w.transfer(c.gold)
			job.Labeled, job.Settings.Epochs = nil, 25
			for _, word := range []int{20, 21, 22} {
				job.Sources = append(job.Sources, w.predictionsFor(wrongOnOne(c.gold, word, c.wrong), job.Unlabeled[0], job.Test))
			}
			result, model, said := w.runSaying(job)
			if result.Aggregated.Headline() < 100 || result.Target.Headline() < 98 || result.Sources[0].Scores.Headline() == 100 {
				t.Error(result.Table())
			}
			if !strings.Contains(said, "covers 100% of the unlabelled words, 100% of the test words") {
				t.Error(said)
			}
			stored, err := orchestrator.Evaluate{Task: task, Gold: job.Test, Model: model, ModelOptions: orchestrator.ModelOptions{View: orchestrator.SourcesView}}.Run(t.Context())
			if err != nil || stored.Headline() != result.Aggregated.Headline() {
				t.Errorf("the stored view scores %.1f, error %v", stored.Headline(), err)
			}
		})
	}
}

func TestAttentionLearnsWhichOfAFilesLabelsToTrust(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(32, rightOnHalf(0)))
	job.Sources = append(job.Sources, w.predictionsFor(rightOnHalf(1), job.Labeled[0], job.Unlabeled[0], job.Test))
	if result, _ := w.run(job); result.Aggregated.Accuracy < 95 || result.Sources[1].Scores.Accuracy > 60 {
		t.Error(result.Table())
	}
}

func TestAFileHasNoSayWhereItHasNothing(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, partOfSpeech))
	job.Sources = append(job.Sources, w.predictionsFor(wrongOn(0), job.Labeled[0], job.Unlabeled[0]))
	for _, job.Method = range []orchestrator.Method{orchestrator.DirectMean, orchestrator.DirectMax, orchestrator.Lang} {
		if result, _ := w.run(job); *result.Sources[1].Weight != 0 || result.Aggregated.Accuracy != result.Sources[0].Scores.Accuracy {
			t.Errorf("%s:\n%s", job.Method, result.Table())
		}
	}

	job.Sources[1], job.Out = w.predictionsFor(partOfSpeech, w.corpus(50, partOfSpeech)), w.path()
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "covers only 0% of the labelled words") {
		t.Errorf("a file of other text: %v", err)
	}
}

func TestAFileThatHasSeenTheGoldLabelsDoesNotTakeTheWeight(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, wrongOn(0)))
	leaky := w.predictionsFor(func(word int) string { return partOfSpeech(word + 1) }, job.Unlabeled[0], job.Test)
	w.check(os.WriteFile(leaky, append(w.read(leaky), w.read(job.Labeled[0].Path)...), 0o644))
	job.Sources, job.Method = append(job.Sources, leaky), orchestrator.Lang
	result, _, said := w.runSaying(job)
	if *result.Sources[1].Weight > 0.51 || !strings.Contains(said, "probably trained on them") {
		t.Errorf("%s%s", said, result.Table())
	}
}
