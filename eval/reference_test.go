//go:build reference

package eval_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

func sampleFolder(t *testing.T, name string) string {
	data := os.Getenv("POLYVIEW_DATA")
	if data == "" {
		t.Fatal("set POLYVIEW_DATA to the folder of reference corpora")
	}
	return filepath.Join(data, "formats", name)
}

func TestPublishedCoNLL2018Scores(t *testing.T) {
	folder := sampleFolder(t, "ud-eval")
	report, err := os.ReadFile(filepath.Join(folder, "expected.txt"))
	gold, goldErr := corpus.ReadTreebank(corpus.File{Path: filepath.Join(folder, "gold.conllu.gz")})
	system, systemErr := corpus.ReadTreebank(corpus.File{Path: filepath.Join(folder, "system.conllu.gz")})
	if err := errors.Join(err, goldErr, systemErr); err != nil {
		t.Fatal(err)
	}
	scores, err := eval.Compare(corpus.UD, gold, system, false)
	if err != nil || len(scores.Metrics) != 12 {
		t.Fatalf("got %v, %v", scores, err)
	}
	for _, m := range scores.Metrics {
		if line := fmt.Sprintf("\n%-11s|%10.2f |%10.2f |%10.2f |", m.Name, m.Precision, m.Recall, m.F1); !strings.Contains(string(report), line) {
			t.Errorf("%q is not in the published report", line)
		}
	}
}

func TestPublishedConllevalScores(t *testing.T) {
	folder := sampleFolder(t, "conlleval")
	report, err := os.ReadFile(filepath.Join(folder, "expected.txt"))
	if err != nil {
		t.Fatal(err)
	}
	gold, predicted, err := corpus.ReadScored(corpus.File{Path: filepath.Join(folder, "output.txt")}, corpus.NER)
	if err != nil {
		t.Fatal(err)
	}
	scores, err := eval.Compare(corpus.NER, gold, predicted, false)
	if err != nil {
		t.Fatal(err)
	}
	const figures = "precision: %6.2f%%; recall: %6.2f%%; FB1: %6.2f"
	lines := []string{
		fmt.Sprintf("processed %d tokens", scores.Words),
		fmt.Sprintf("; "+figures, scores.Precision, scores.Recall, scores.F1),
	}
	for name, s := range scores.Types {
		lines = append(lines, fmt.Sprintf(" %s: "+figures+"  %d", name, s.Precision, s.Recall, s.F1, s.Predicted))
	}
	if want := strings.Count(strings.TrimSpace(string(report)), "\n") + 1; len(lines) != want {
		t.Errorf("%d lines, but the published report has %d", len(lines), want)
	}
	for _, line := range lines {
		if !strings.Contains(string(report), line) {
			t.Errorf("%q is not in the published report", line)
		}
	}
}
