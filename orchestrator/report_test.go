package orchestrator_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
)

func (w *world) reportedJob() orchestrator.Transfer {
	job := w.transfer(partOfSpeech, w.model(16, corpus.UniversalTags), w.model(16, corpus.UniversalTags))
	job.Labeled, job.Unlabeled = []corpus.File{w.corpus(16, partOfSpeech)}, []corpus.File{w.corpus(16, partOfSpeech)}
	job.Dev, job.Test = w.corpus(16, partOfSpeech), w.corpus(16, partOfSpeech)
	job.Settings.Epochs, job.MultiView.RefineSteps = 3, 2
	return job
}

func matches(page []byte, pattern string) string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(page, -1) {
		found = append(found, string(match[1]))
	}
	return strings.Join(slices.Compact(found), " ")
}

func TestTheReportHasTheSectionsThatARunHasDataFor(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.reportedJob()
	var none corpus.File
	for _, c := range []struct {
		method    orchestrator.Method
		dev, test corpus.File
		sections  string
	}{
		{orchestrator.Sub, job.Dev, job.Test, "result weights curves labels confusions mistakes setup"},
		{orchestrator.Sub, none, none, "result weights curves setup"},
		{orchestrator.HardVote, job.Dev, none, "result curves labels confusions mistakes setup"},
		{orchestrator.DirectMax, none, job.Test, "result weights labels confusions mistakes setup"},
		{orchestrator.DirectMean, none, none, "result setup"},
		{orchestrator.FinetuneOnly, none, none, "curves setup"},
	} {
		variant := job
		if variant.Method, variant.Dev, variant.Test = c.method, c.dev, c.test; c.method == orchestrator.FinetuneOnly {
			variant.Sources = nil
		}
		_, out := w.run(variant)
		page := w.read(out, "report.html")
		if sections := matches(page, `<section[^>]* id="(\w+)"`); sections != c.sections {
			t.Errorf("%s has %q, want %q", c.method, sections, c.sections)
		}
		if variant.Sources != nil && !bytes.Contains(page, []byte(">local source 2<")) {
			t.Errorf("%s: the sources are not named by their numbers", c.method)
		}
	}
}

func TestTheReportFollowsFromTheRunAndIsNotExported(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.reportedJob()
	result, out := w.run(job)
	page := w.read(out, "report.html")
	if got, want := matches(page, `<b>([\d.]+)</b>\w+ view`), fmt.Sprintf("%.2f %.2f", result.Target.Accuracy, result.Aggregated.Accuracy); got != want {
		t.Errorf("the views score %s, want %s", got, want)
	}
	if lines := bytes.Count(page, []byte("<polyline")); lines != 5 {
		t.Errorf("%d curves, want three of the loss and one for each view", lines)
	}

	job.Out = w.path() // as a kill during the scoring leaves it
	w.check(os.CopyFS(job.Out, os.DirFS(out)))
	w.check(os.Rename(filepath.Join(job.Out, "report.html"), filepath.Join(job.Out, ".unfinished")))
	_, err := job.Run(t.Context())
	if w.check(err); !bytes.Equal(page, w.read(job.Out, "report.html")) {
		t.Error("a resumed run has another report")
	}

	exported := w.export(out, graphs.FP32)
	files, err := os.ReadDir(exported)
	w.check(err)
	for _, file := range files {
		if file.Name() == "report.html" {
			t.Errorf("the export has the report as %s", file.Name())
		}
	}
}
