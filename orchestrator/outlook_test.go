package orchestrator_test

import (
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func TestTheEstimateIsInTheTableTheReportAndTheCard(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.descendant(1, rightOnHalf(0)))
	job.Test = corpus.File{}
	result, model := w.run(job)
	card, report := string(w.read(model, "README.md")), string(w.read(model, "report.html"))
	if !strings.Contains(result.Table(), "your model, expected") || !strings.Contains(card, "90% interval") || !strings.Contains(report, "90% interval") {
		t.Error(result.Table(), card)
	}
	if strings.Contains(card, "not been scored") || strings.Contains(report, "Nothing was scored") || result.Expected.Gain < 30 {
		t.Errorf("%+v\n%s", result.Expected, card)
	}
}

// Every word has a tag of its own in each sentence, so only a model that has seen a sentence's labels, or was taught by one that has, can beat chance.
func TestNoLabelReachesTheFoldThatIsScoredOnIt(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, vocabulary)
	job := w.standard(partOfSpeech, w.descendant(1, func(int) string { return "X" }))
	var labeled strings.Builder
	for word := range vocabulary {
		labeled.WriteString(strings.Repeat(vocabulary[word]+" "+partOfSpeech(w.random.IntN(4))+"\n", 3) + "\n")
	}
	job.Encoder, job.Folds, job.Labeled, job.Test = "", 2, []corpus.File{w.file(labeled.String())}, corpus.File{}
	result, _ := w.run(job)
	if x := result.Expected; result.Contest.Student < 60 || x.Score-x.LastGain > 45 {
		t.Errorf("the student has %.1f of the labels from its teacher, and the folds have %+v", result.Contest.Student, x)
	}
}

func TestAModelThatHasSeenTheLabelsGivesNoEstimate(t *testing.T) {
	w := newWorld(t, corpus.POS)
	noisy := func(int) string { return partOfSpeech(w.random.IntN(4)) }
	first, second := w.corpus(20, noisy), w.corpus(20, noisy)
	earlier := w.finetune(first)
	earlier.Settings.Epochs = 1 // so that its score is no sign
	_, err := earlier.Run(t.Context())
	w.check(err)

	job := w.transfer(partOfSpeech, earlier.Out)
	job.MultiView.RefineSteps = 4
	expect := func(job orchestrator.Transfer, reason string) {
		if result, _ := w.run(job); (result.Expected == nil) != (reason != "") || !strings.Contains(result.Table(), reason) {
			t.Errorf("want %q in\n%s", reason, result.Table())
		}
	}
	for _, job.Labeled = range [][]corpus.File{{second, first}, {w.file(string(w.read(first.Path)) + string(w.read(second.Path)))}} {
		expect(job, "since source 1 was trained on some of the labelled sentences")
	}
	job.Labeled = []corpus.File{second}
	expect(job, "")
	job.Sources, job.Labeled, job.Start = []string{w.descendant(1, partOfSpeech)}, []corpus.File{first, second}, earlier.Out
	job.Encoder = ""
	expect(job, "since the model of --start was trained on")
	job.Labeled, job.Start, job.Encoder = []corpus.File{w.corpus(20, partOfSpeech)}, "", w.encoder
	expect(job, "since source 1 scores 100.0 on the labelled sentences")
}

func TestAFileWithTheTestLabelsPutsNoScoreInTheCard(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech)
	job.Method, job.Sources = orchestrator.DirectMean, []string{w.predictionsFor(partOfSpeech, job.Labeled[0], job.Test)}
	result, model := w.run(job)
	if card := string(w.read(model, "README.md")); strings.Contains(card, "100") || !strings.Contains(card, "held the labels of the test set") || !strings.Contains(result.Table(), "seems to hold the labels of --test") {
		t.Error(card, result.Table())
	}
}
