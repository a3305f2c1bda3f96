package orchestrator_test

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func TestEvalScoresASourceAsTransferDoes(t *testing.T) {
	spelling := func(tag tagging, pairs ...string) tagging {
		return func(word int) string { return strings.NewReplacer(pairs...).Replace(tag(word)) }
	}
	for task, tags := range map[corpus.Task][2]tagging{
		corpus.NER: {spelling(entity, "PER", "PERSON"), spelling(entity, "B-DATE", "O")},
		corpus.POS: {spelling(partOfSpeech, "DET", "CONJ"), spelling(partOfSpeech, "DET", "CCONJ")},
		corpus.Dep: {renaming("nsubj", "dobj"), renaming("nsubj", "obj")},
	} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			job := w.transfer(tags[1], w.source(32, tags[0]))
			job.Method, job.Precision = orchestrator.DirectMean, "fp32"
			result, _ := w.run(job)
			scores, err := orchestrator.Evaluate{Task: task, Gold: job.Test, Model: job.Sources[0]}.Run(t.Context())
			w.check(err)
			if want := result.Sources[0].Scores.Headline(); scores.Headline() != want || want < 90 {
				t.Errorf("got %v, and in transfer %.2f", scores, want)
			}
		})
	}
}

func TestATypeThatTheGoldFileLacksCountsOnlyAgainstPolyviewsOwnModel(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := orchestrator.Evaluate{Task: corpus.NER, Model: w.source(32, entity)}
	job.Gold = w.corpus(60, func(word int) string { return strings.Replace(entity(word), "B-DATE", "O", 1) })
	own, err := job.Run(t.Context())
	w.check(err)
	w.check(os.Remove(job.Model + "/polyview.json"))
	w.check(os.Remove(job.Model + "/run.json"))
	foreign, err := job.Run(t.Context())
	w.check(err)
	if own.Types["DATE"].Predicted == 0 || foreign.Types["DATE"].Predicted > 0 || foreign.F1 < 90 {
		t.Errorf("its own:\n%v\nanother's:\n%v", own, foreign)
	}
}

func TestTheReportOfTheSourcesViewHasTheFiguresOfTheTransfer(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, partOfSpeech), w.source(16, func(word int) string { return partOfSpeech(word / 2) }))
	job.Settings.Epochs, job.MultiView.RefineSteps, job.Start = 1, 2, "encoder"
	result, model := w.run(job)
	evaluate := orchestrator.Evaluate{Task: corpus.POS, Gold: job.Test, Model: model}
	evaluate.View, evaluate.Sources = orchestrator.SourcesView, job.Sources
	var page strings.Builder
	analysis, err := evaluate.Analyze(t.Context(), &page)
	w.check(err)
	if math.Abs(analysis.Accuracy-result.Aggregated.Accuracy) > 1e-9 {
		t.Errorf("got %v, and in transfer\n%s", analysis, result.Table())
	}
	wanted := []string{"Which source each word trusted", " says ", `class="word c0`}
	for _, source := range result.Sources {
		wanted = append(wanted, fmt.Sprintf("%.2f</td><td>%.2f</td>", *source.Weight, source.Scores.Accuracy))
	}
	for _, want := range wanted {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}
