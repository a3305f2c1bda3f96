package orchestrator_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func TestPredictTagsEveryPartInOneStage(t *testing.T) {
	const sentences = 2100
	w := newWorld(t, corpus.POS)
	source := w.source(16, partOfSpeech)
	mean := w.transfer(partOfSpeech, source)
	mean.Method = orchestrator.DirectMean
	_, sourcesOnly := w.run(mean)

	input := w.corpus(sentences, func(int) string { return "_" })
	var pairs []string
	for number, word := range vocabulary {
		pairs = append(pairs, word+" _", word+" "+partOfSpeech(number))
	}
	want := strings.NewReplacer(pairs...).Replace(string(w.read(input.Path)))

	for _, model := range []string{source, sourcesOnly} {
		job, reports := orchestrator.Predict{Model: model, Input: input}, int64(0)
		job.Threads, job.Progress = 1, func(got orchestrator.Progress) {
			if got != (orchestrator.Progress{Stage: "tagging", Unit: "sentences", Done: reports, Total: sentences}) {
				t.Errorf("report %d is %+v", reports, got)
			}
			reports++
		}
		var out strings.Builder
		w.check(job.Run(t.Context(), &out))
		if out.String() != want || reports != sentences+1 {
			t.Errorf("%d reports; the output is right: %t", reports, out.String() == want)
		}
	}
}

func TestPredictWritesNothingIfTheLastLineIsBad(t *testing.T) {
	w := newWorld(t, corpus.POS)
	input := w.corpus(2100, partOfSpeech)
	w.check(os.WriteFile(input.Path, append(w.read(input.Path), "w1\n"...), 0o644))
	var out strings.Builder
	err := orchestrator.Predict{Model: w.model(16, []string{"NOUN", "VERB"}), Input: input}.Run(t.Context(), &out)
	if err == nil || !strings.Contains(err.Error(), "fill every column") || out.Len() > 0 {
		t.Errorf("error %v, after %d bytes", err, out.Len())
	}
}

func TestPredictGoesOnPastADocumentThatHasGone(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := orchestrator.Predict{Model: w.model(16, []string{"NOUN", "VERB"})}
	for _, name := range []string{"first.txt", "gone.txt", "last.txt"} {
		path := filepath.Join(t.TempDir(), name)
		w.check(os.WriteFile(path, []byte("w1 w2 w3\n"), 0o644))
		job.Documents = append(job.Documents, corpus.File{Path: path})
	}
	job.Progress = func(orchestrator.Progress) { _ = os.Remove(job.Documents[1].Path) } // after the check
	var out strings.Builder
	err := job.Run(t.Context(), &out)
	if unread, _ := errors.AsType[orchestrator.UnreadError](err); len(unread.Causes) != 1 || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v", err)
	}
	if got := out.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "last.txt") {
		t.Errorf("the output is %s", got)
	}
}
