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

func TestAReleasedModelSplitsAsItDid(t *testing.T) {
	w := released(t)
	var cases []struct {
		Splitting json.RawMessage
		Sentences []string
	}
	w.check(json.Unmarshal(w.read(w.in("aa8ba1d/splitting"), "sentences.json"), &cases))
	for _, model := range []string{w.in("source"), w.in("aa8ba1d/first")} {
		for _, want := range cases {
			var manifest map[string]json.RawMessage
			w.check(json.Unmarshal(w.read(model, "polyview.json"), &manifest))
			manifest["splitting"] = want.Splitting
			content, err := json.Marshal(manifest)
			w.check(err)
			w.check(os.WriteFile(filepath.Join(model, "polyview.json"), content, 0o644))

			job := orchestrator.Predict{Model: model, Input: corpus.File{Path: w.in("aa8ba1d/splitting/text.txt")}, OutputFormat: corpus.FormatJSONL}
			var out strings.Builder
			w.check(job.Run(t.Context(), &out))
			var got []string
			for line := range strings.Lines(out.String()) {
				var sentence struct{ Words []string }
				w.check(json.Unmarshal([]byte(line), &sentence))
				got = append(got, strings.Join(sentence.Words, " "))
			}
			if difference := cmp.Diff(want.Sentences, got); difference != "" {
				t.Errorf("%s with the splitting %s: %s", model, want.Splitting, difference)
			}
		}
	}
}

func TestAReleasedRunOnRawTextIsStillTheSameRun(t *testing.T) {
	w := released(t)
	job := w.releasedJob("aa8ba1d/splitting/model")
	job.Unlabeled, job.Test, job.Progress, job.MaxUnknown = []corpus.File{{Path: w.in("aa8ba1d/splitting/text.txt")}}, corpus.File{}, nil, 1
	job.Settings.Epochs, job.MultiView.RefineSteps = 1, 1
	said := ""
	job.Notify = func(message string) { said += message }
	if _, err := job.Run(t.Context()); err != nil || !strings.Contains(said, "already holds the result") {
		t.Error(err, said)
	}
}
