package orchestrator_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/store"
)

// released returns a world whose folder is a copy of what the first release stored, with that of the second inside it.
func released(t *testing.T) *world { return newWorld(t, corpus.NER).withReleases() }

func (w *world) withReleases() *world {
	w.check(os.CopyFS(w.dir, os.DirFS("testdata/c6b2345")))
	w.check(os.CopyFS(w.in("aa8ba1d"), os.DirFS("testdata/aa8ba1d")))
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
	w.check(json.Unmarshal(w.read(filepath.Dir(job.Out), "outcomes.json"), &want))
	messages := ""
	job.Notify = func(message string) { messages += message + "\n" }
	result, err := job.Run(w.Context())
	w.check(err)
	if difference := cmp.Diff(want[job.Method], w.outcome(result, job.Out), closeTo); difference != "" || !strings.Contains(messages, says) {
		w.Errorf("%s\n%s", difference, messages)
	}
}

func TestAReleasedModelTagsAsItDid(t *testing.T) {
	w := newSerialWorld(t, corpus.NER).withReleases()
	t.Setenv("XDG_CACHE_HOME", w.in("aa8ba1d/cache")) // where the second release noted the places of the sources
	for _, release := range []string{w.dir, w.in("aa8ba1d")} {
		var want map[orchestrator.View][]corpus.Prediction
		w.check(json.Unmarshal(w.read(release, "predictions.json"), &want))
		for _, view := range []orchestrator.View{orchestrator.TargetView, orchestrator.SourcesView} {
			got := w.tag(filepath.Join(release, "model"), orchestrator.ModelOptions{View: view}, vocabulary[:10])
			if difference := cmp.Diff(want[view], got, closeTo); difference != "" {
				t.Errorf("%s, %s view: %s", release, view, difference)
			}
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

func TestTheSecondReleasesDefaultRunIsKeptOrGoesOn(t *testing.T) {
	w := released(t)
	for out, says := range map[string]string{"model": "already holds the result", "unfinished-teaching": "resuming after step 2", "unfinished-refining": "resuming after step 30"} {
		job := w.releasedJob("aa8ba1d/" + out)
		job.Sources, job.Store = []string{w.in("aa8ba1d/first"), w.in("aa8ba1d/second"), w.in("source")}, w.in("aa8ba1d/store")
		w.expectReleased(job, says)
	}
}

func TestAReleasedVerdictStillCounts(t *testing.T) {
	source := store.Source{Fingerprint: "bc946039f40ed3efaa104d1f11cda685e2ff29b87c93230cc74bdbea87096612"}
	if verdicts := store.ReadVerdicts("testdata/aa8ba1d/store", source); !verdicts[store.Arithmetic{Precision: graphs.INT8, Kind: "avx2"}].Passed {
		t.Error(verdicts)
	}
}

// The first release read é as two pieces, so its saved embedding rows are in another order than today's.
func TestAReleasedRunOnDecomposedTextGoesOn(t *testing.T) {
	w := released(t)
	job := orchestrator.NewFinetune(corpus.NER)
	job.Encoder, job.Train, job.Out = w.in("decomposed/encoder"), []corpus.File{{Path: w.in("decomposed/labelled.txt")}}, w.in("decomposed/unfinished")
	before := w.log(job.Out)
	result, err := job.Run(t.Context())
	w.check(err)
	after := w.log(job.Out)
	// An epoch has two steps. With rows out of place the loss would be back near the first one's.
	last, next := before[90].Loss+before[91].Loss, after[92].Loss+after[93].Loss
	if result.Steps != 150 || !slices.Equal(before, after[:92]) || next > 1.1*last {
		t.Errorf("%d steps; the loss goes from %.2f to %.2f, and began at %.2f", result.Steps, last, next, 2*before[0].Loss)
	}
}
