package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/eval/report"
)

// evaluated makes a run's page that of eval.
func evaluated(run report.Run) report.Run {
	run.Evaluation = new(eval.Test{Task: run.Task, Gold: run.HeldOut}.Evaluate(run.Target.Predictions))
	return run
}

func TestErrorsStandInTheirContext(t *testing.T) {
	page := render(t, evaluated(tagged(corpus.NER, "Ana/B-PER/B-PER Paz/I-PER/O en/O/O Vigo/B-LOC/B-PER", strings.Repeat("w/O/O ", 8)+"x/O/B-ORG")))
	expect(t, rowsOf(page, `id="errors`)[1:],
		"0 wrong boundary Ana Paz en Vigo PER Ana Paz PER Ana", "0 wrong type Ana Paz en Vigo LOC Vigo PER Vigo", "0 spurious … w w w w w w w x – ORG x")
	expect(t, captures(page, `<mark>(.*?)</mark>`), "Ana Paz", "Vigo", "x")
	expect(t, captures(page, `<label for="l\d"><bdi>(.*?)</small>`), "PER</bdi> <small>2", "LOC</bdi> <small>1", "ORG</bdi> <small>1")
	expect(t, captures(page, `<tr class="(k[^"]*)"`), "k1 l0", "k2 l1 l0", "k0 l2")

	page = strings.NewReplacer("\u2068", "", "\u2069", "").Replace(render(t, evaluated(tagged(corpus.Dep, "a/root/root/0/0 b/obj/obj/1/1 c/det/det/2/1"))))
	expect(t, rowsOf(page, `id="errors`)[1:], "0 wrong head a b c det of b (2) det of a (1)")
}

func TestOneHugeSentenceGivesAPageInProportionToItsErrors(t *testing.T) {
	words := slices.Repeat([]string{"w/B-A/I-A"}, 2000)
	page := render(t, evaluated(tagged(corpus.NER, strings.Join(words, " "))))
	if rows := strings.Count(page, "<mark>"); rows != 2000 || len(page) > 2000*500 {
		t.Errorf("%d errors in %d bytes", rows, len(page))
	}
}
