package orchestrator_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// released returns a world whose folder is a copy of what the first release stored.
func released(t *testing.T) *world {
	w := newWorld(t, corpus.NER)
	w.check(os.CopyFS(w.dir, os.DirFS("testdata/c6b2345")))
	return w
}

func (w *world) in(name string) string { return filepath.Join(w.dir, name) }

// releasedJob is the one that made those folders. It leaves the settings at their defaults, and may run no source.
func (w *world) releasedJob(out string) orchestrator.Transfer {
	job := orchestrator.NewTransfer(corpus.NER)
	job.Encoder, job.Sources, job.Store, job.Out, job.Threads = w.in("encoder"), []string{w.in("source")}, w.in("store"), w.in(out), 1
	job.Labeled, job.Unlabeled = []corpus.File{{Path: w.in("labelled.txt")}}, []corpus.File{{Path: w.in("text.txt")}}
	job.Test.Path = w.in("test.txt")
	job.Progress = func(p orchestrator.Progress) {
		if strings.HasPrefix(p.Stage, "extracting") {
			w.Error("the released store was not reused")
		}
	}
	return job
}

func (w *world) expectReleased(job orchestrator.Transfer, says string) {
	var want map[orchestrator.Method]outcome
	w.check(json.Unmarshal(w.read(w.in("outcomes.json")), &want))
	messages := ""
	job.Notify = func(message string) { messages += message + "\n" }
	result, err := job.Run(w.Context())
	w.check(err)
	if difference := cmp.Diff(want[job.Method], w.outcome(result, job.Out), closeTo); difference != "" || !strings.Contains(messages, says) {
		w.Errorf("%s\n%s", difference, messages)
	}
}

func TestAReleasedModelTagsAsItDid(t *testing.T) {
	w := released(t)
	var want map[orchestrator.View][]corpus.Prediction
	w.check(json.Unmarshal(w.read(w.in("predictions.json")), &want))
	for _, view := range []orchestrator.View{orchestrator.TargetView, orchestrator.SourcesView} {
		got := w.tag(w.in("model"), orchestrator.ModelOptions{View: view}, vocabulary[:10])
		if difference := cmp.Diff(want[view], got, closeTo); difference != "" {
			t.Errorf("%s view: %s", view, difference)
		}
	}
}

func TestAReleasedRunThatFinishedIsKept(t *testing.T) {
	w := released(t)
	w.expectReleased(w.releasedJob("model"), "already holds the result")
}

func TestAReleasedRunGoesOnWithTheSettingsThatItRecorded(t *testing.T) {
	w := released(t)
	w.expectReleased(w.releasedJob("unfinished-sub"), "resuming after step")
}

func TestAReleasedRunGoesOnInALaterStage(t *testing.T) {
	w := released(t)
	job := w.releasedJob("unfinished-tri-training")
	job.Method, job.Sources, job.SourceData = orchestrator.TriTraining, nil, []corpus.File{{Path: w.in("source.txt")}}
	job.Settings.Epochs, job.MultiView.RefineSteps, job.Rounds = 2, 2, 2
	w.expectReleased(job, "resuming after step")
}
