package report_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
)

// weighed has two entities, of which it finds one whole, and two sources.
func weighed() report.Run {
	run := tagged(corpus.NER, "Ana/B-PER/B-PER Paz/I-PER/I-PER en/O/O Vigo/B-LOC/B-PER")
	silent := []corpus.Prediction{{Tags: []string{"O", "O", "O", "B-LOC"}}}
	run.Sources = []report.Model{
		{Name: "first", Weight: new(0.55), Scores: run.Target.Scores, Predictions: run.Target.Predictions},
		{Name: "second", Weight: new(0.45), Scores: scoresOf(run, silent), Predictions: silent},
	}
	run.Trust = [][]float32{{0.8, 0.2, 0.6, 0.4, 0.5, 0.5, 0.3, 0.7}}
	return run
}

func TestEntityTables(t *testing.T) {
	page := render(t, weighed())
	expect(t, rowsOf(page, "result")[1:], "1 first 0.55 50.00 50.00 50.00", "2 second 0.45 100.00 50.00 66.67", "target view 50.00 50.00 50.00")
	expect(t, rowsOf(page, "labels")[1:], "LOC 1 0 0.00 0.00 0.00 0.00 100.00", "PER 1 2 50.00 100.00 66.67 66.67 0.00")
	expect(t, rowsOf(page, "weights"), "PER 1 0.70 2 0.30", "LOC 1 0.30 2 0.70", "O 1 0.50 2 0.50")
	expect(t, rowsOf(page, "mistakes")[1:], "LOC PER 1")
	matrix := captures(page, `id="confusions">.*?</thead>(.*?)</table>`)[0]
	expect(t, captures(matrix, `<td[^>]*>(\d*)</td>`), "2", "", "", "1", "", "", "", "", "1")
}

func TestWordsTakeTheColourOfTheirHeaviestSource(t *testing.T) {
	page := strings.NewReplacer("\u2068", "", "\u2069", "").Replace(render(t, weighed()))
	expect(t, captures(page, `class="word ([^"]*)"`), "c0", "c0", "plain", "c1 wrong")
	expect(t, captures(page, `wrong" title="([^"]*)"`), "gold B-LOC, predicted B-PER\n0.30 first says B-PER\n0.70 second says B-LOC")
}

func TestWithoutHeldOutSentencesWeightsGoByPredictedLabels(t *testing.T) {
	run := weighed()
	run.HeldOut = nil
	page := render(t, run)
	expect(t, rowsOf(page, "weights"), "PER 1 0.57 2 0.43", "O 1 0.50 2 0.50")
	expect(t, captures(page, `<section[^>]* id="(\w+)"`), "result", "weights")
}

func TestLabelsAloneGiveTheTablesAndNoWord(t *testing.T) {
	run := weighed()
	quoting := render(t, run)
	run.HeldOut = report.LabelsOnly(run.HeldOut)
	page := render(t, run)
	expect(t, captures(page, `(Vigo|id="examples")`))
	for _, table := range []string{"result", "labels", "weights", "mistakes"} {
		expect(t, rowsOf(page, table), rowsOf(quoting, table)...)
	}
}

func TestARelationNeedsItsHeadButNotItsSubtype(t *testing.T) {
	page := render(t, tagged(corpus.Dep, "a/nsubj:pass/nsubj/2/2 b/root/root/0/0 c/obj/obj/2/1 d/obj/obj/2/2"))
	expect(t, rowsOf(page, "labels")[1:], "obj 2 2 50.00 50.00 50.00", "nsubj 1 1 100.00 100.00 100.00", "root 1 1 100.00 100.00 100.00")
	// Word i has the grid's line 2i through its middle. The words are in row 5.
	expect(t, captures(page, `class="arc (.*?)</bdi>`),
		`stem" style="grid-area:1/3/5/5"><bdi>root`,
		`forward" style="grid-area:2/4/5/8"><bdi>obj`,
		`forward wrong" style="grid-area:3/2/5/6"><bdi>obj`,
		`backward" style="grid-area:4/2/5/4"><bdi>nsubj`,
		`forward gold" style="grid-area:6/4/7/6"><bdi>obj`)
}

func TestExamplesAreFewAndOfBothKinds(t *testing.T) {
	var sentences []string
	for i := range 100 {
		sentences = append(sentences, strings.Repeat(fmt.Sprintf("w/X/%c ", "XY"[i/90]), 6))
	}
	page := render(t, tagged(corpus.POS, sentences...))
	expect(t, captures(page, `<figcaption>sentence (\d+)`), "1", "91", "18", "92", "36", "94", "54", "96", "72", "98", "90", "100")
}

func TestChartsPlaceTheirPoints(t *testing.T) {
	page := render(t, report.Run{
		Loss: report.Losses{Labeled: []report.Point{{Step: 10, Value: 5}, {Step: 100, Value: 1}}, Unlabeled: []report.Point{{Step: 50, Value: 0.5}}},
		Dev:  report.Curve{Target: []report.Point{{Step: 50, Value: 70}, {Step: 100, Value: 80}}, Aggregated: []report.Point{{Step: 50, Value: 74}}},
	})
	expect(t, captures(page, `points="([^"]*)"`), "100,0 1000,800", "500,0", "500,1000 1000,0", "500,600")
	expect(t, captures(page, `class="y"[^>]*>([^<]*)`)[12:], "70", "72", "74", "76", "78", "80")
}

func TestDataThatDoesNotFitIsAnError(t *testing.T) {
	short, unweighed := weighed(), weighed()
	short.Sources[1].Predictions[0].Tags, unweighed.Trust[0] = []string{"O"}, []float32{1}
	if slices.ContainsFunc([]report.Run{short, unweighed}, func(run report.Run) bool { return run.Write(io.Discard) == nil }) {
		t.Error("no error")
	}
}
