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

// marked returns a corpus that starts with a word which no other file has.
func (w *world) marked(name string) corpus.File {
	file := w.corpus(16, partOfSpeech)
	w.check(os.WriteFile(file.Path, fmt.Appendf(nil, "<%s> DET\n%s\n%s", name, strings.Repeat("w1 VERB\n", 5), w.read(file.Path)), 0o644))
	return file
}

func (w *world) reportedJob() orchestrator.Transfer {
	var sources []string
	for _, language := range []string{"es", "nl"} {
		folder := filepath.Join(w.dir, language, "model")
		w.check(os.CopyFS(folder, os.DirFS(w.model(16, corpus.UniversalTags))))
		sources = append(sources, folder)
	}
	job := w.transfer(partOfSpeech, sources...)
	job.Labeled, job.Unlabeled = []corpus.File{w.marked("labeled")}, []corpus.File{w.marked("unlabeled")}
	job.Dev, job.Test = w.marked("dev"), w.marked("test")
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

func TestTheReportQuotesOnlyTheScoredFile(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.reportedJob()
	var none corpus.File
	for _, c := range []struct {
		method           orchestrator.Method
		dev, test        corpus.File
		quoted, sections string
	}{
		{orchestrator.Sub, job.Dev, job.Test, "test", "result weights examples curves labels confusions mistakes setup"},
		{orchestrator.Sub, none, none, "", "result weights curves setup"},
		{orchestrator.HardVote, job.Dev, none, "dev", "result examples curves labels confusions mistakes setup"},
		{orchestrator.DirectMax, none, job.Test, "test", "result weights examples labels confusions mistakes setup"},
		{orchestrator.DirectMean, none, none, "", "result setup"},
		{orchestrator.FinetuneOnly, none, none, "", "curves setup"},
	} {
		variant := job
		if variant.Method, variant.Dev, variant.Test = c.method, c.dev, c.test; c.method == orchestrator.FinetuneOnly {
			variant.Sources = nil
		}
		_, out := w.run(variant)
		page := w.read(out, "report.html")
		if quoted, sections := matches(page, `&lt;(\w+)&gt;`), matches(page, `<section[^>]* id="(\w+)"`); quoted != c.quoted || sections != c.sections {
			t.Errorf("%s quotes %q and has %q, want %q and %q", c.method, quoted, sections, c.quoted, c.sections)
		}
		if bytes.Contains(page, []byte(w.dir)) || variant.Sources != nil && !bytes.Contains(page, []byte(">nl/model<")) {
			t.Errorf("%s: the sources are not named by the ends of their paths", c.method)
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
		if file.Name() == "report.html" || bytes.Contains(w.read(exported, file.Name()), []byte("&lt;test&gt;")) {
			t.Errorf("the export has the report as %s", file.Name())
		}
	}
}
