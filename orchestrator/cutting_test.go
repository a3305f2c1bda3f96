package orchestrator_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
)

// fusedTreebank has the token bado in each sentence. It is the words ba and do where isFused says so of the first word.
func fusedTreebank(sentences int, isFused func(first string) bool) corpus.File {
	var text strings.Builder
	row := func(id any, form, upos string) {
		fmt.Fprintf(&text, "%v\t%s\t_\t%s\t_\t_\t_\t_\t_\t_\n", id, form, upos)
	}
	for i := range sentences {
		first, last := []string{"ki", "mu"}[i/2%2], vocabulary[i%2+i/4%20*2]
		fmt.Fprintf(&text, "# text = %s bado %s\n", first, last)
		row(1, first, "VERB")
		if isFused(first) {
			row("2-3", "bado", "_")
			row(2, "ba", "ADP")
			row(3, "do", "NOUN")
			row(4, last, "ADJ")
		} else {
			row(2, "bado", "NOUN")
			row(3, last, "ADJ")
		}
		text.WriteString("\n")
	}
	return corpus.File{Path: "fused.conllu", Content: text.String()}
}

func (w *world) fusedJob(isFused func(first string) bool) orchestrator.Finetune {
	job := w.finetune(fusedTreebank(160, isFused))
	job.Task, job.Encoder = corpus.UD, w.path()
	w.check(checkpointtest.Model{Hidden: 32, Words: append([]string{"ki", "mu", "ba", "do", "bado"}, vocabulary...), Seed: 1}.Write(job.Encoder))
	return job
}

func TestTheEncoderCutsTokensWhereTheContextDecides(t *testing.T) {
	w := newWorld(t, corpus.POS)
	afterKi := func(first string) bool { return first == "ki" }
	job := w.fusedJob(afterKi)
	_, err := job.Run(t.Context())
	w.check(err)

	const text, want = "ki bado w1\nmu bado w1\n", "ki ba do w1, mu bado w1"
	tokensOf := func(predict orchestrator.Predict, name, content string) string {
		var tokens []string
		predict.OutputFormat = corpus.FormatJSONL
		for line := range strings.Lines(w.predictText(predict, name, content)) {
			var sentence struct{ Words []string }
			w.check(json.Unmarshal([]byte(line), &sentence))
			tokens = append(tokens, strings.Join(sentence.Words, " "))
		}
		return strings.Join(tokens, ", ")
	}
	predict := orchestrator.Predict{Model: job.Out}
	for name, content := range map[string]string{"raw.txt": text, "raw.jsonl": `{"text":"ki bado w1"}` + "\n" + `{"text":"mu bado w1"}`} {
		if got := tokensOf(predict, name, content); got != want {
			t.Errorf("%s gives %s", name, got)
		}
	}
	if got := tokensOf(predict, "given.jsonl", `{"tokens":["ki","bado","w1"]}`); got != "ki bado w1" {
		t.Errorf("words that were given become %s", got)
	}
	if predict.KeepWhole = []string{"bado"}; strings.Contains(tokensOf(predict, "raw.txt", text), "ba do") {
		t.Error("a word to keep whole is cut")
	}

	gold := fusedTreebank(8, afterKi)
	gold.Content = strings.ReplaceAll(gold.Content, "# text", "# newpar\n# text")
	scores, err := orchestrator.Evaluate{Task: corpus.UD, Gold: gold, Model: job.Out}.Run(t.Context())
	if w.check(err); scores.Headline() != 100 {
		t.Errorf("from raw text, eval gives %.1f", scores.Headline())
	}

	model, err := orchestrator.OpenModel(t.Context(), job.Out, orchestrator.ModelOptions{})
	w.check(err)
	passage, err := model.Split(t.Context(), "ki bado w1")
	w.check(err)
	w.check(model.Close())
	if got := passage.Offsets(0); !slices.Equal(got, [][2]int{{0, 2}, {3, 5}, {5, 7}, {8, 10}}) {
		t.Errorf("the words are at %v", got)
	}

	if got := tokensOf(orchestrator.Predict{Model: w.export(job.Out, graphs.FP32)}, "raw.txt", text); got == want {
		t.Error("the rules alone tell the two apart, so this test shows nothing")
	}

	// A job that was killed while its cutter learnt makes the same one.
	learnt := w.read(job.Out, "cutter.safetensors")
	manifest := strings.Replace(string(w.read(job.Out, "polyview.json")), `"cuts"`, `"lost"`, 1)
	w.check(os.WriteFile(filepath.Join(job.Out, "polyview.json"), []byte(manifest), 0o644))
	w.check(os.Rename(filepath.Join(job.Out, "cutter.safetensors"), filepath.Join(job.Out, ".unfinished")))
	_, err = job.Run(t.Context())
	if w.check(err); !slices.Equal(w.read(job.Out, "cutter.safetensors"), learnt) {
		t.Error("the job that went on has another cutter")
	}

	w.check(os.WriteFile(filepath.Join(job.Out, "cutter.safetensors"), w.read(job.Out, "model.safetensors"), 0o644))
	if _, err := orchestrator.OpenModel(t.Context(), job.Out, orchestrator.ModelOptions{}); err == nil || !strings.Contains(err.Error(), "belongs to another model") {
		t.Errorf("other weights in the cutter's place give %v", err)
	}
	if got := tokensOf(predict, "given.jsonl", `{"tokens":["ki","bado","w1"]}`); got != "ki bado w1" {
		t.Errorf("words that were given need no cutter, but become %s", got)
	}
}

func TestNoCutterIsKeptWhereTheRulesDoAsWell(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.fusedJob(func(string) bool { return true })
	_, err := job.Run(t.Context())
	if w.check(err); strings.Contains(string(w.read(job.Out, "polyview.json")), `"cuts"`) {
		t.Error("the model has one")
	}
}

func TestSplitLikeTakesAFinishedModelsCutterAway(t *testing.T) {
	w := newWorld(t, corpus.POS)
	alone := w.fusedJob(func(first string) bool { return first == "ki" })
	job := orchestrator.NewTransfer(corpus.UD)
	job.Training, job.Method, job.Labeled, job.Folds = alone.Training, "finetune", alone.Train, 0
	hasCutter := func() bool {
		_, err := job.Run(t.Context())
		w.check(err)
		_, err = os.Stat(filepath.Join(job.Out, "cutter.safetensors"))
		return err == nil
	}
	if !hasCutter() {
		t.Fatal("the model has no cutter, so this test shows nothing")
	}
	if job.Splitter.SplitLike = fusedTreebank(8, func(string) bool { return false }); hasCutter() {
		t.Error("the folder keeps weights that nothing reads")
	}
}

func TestADryRunPricesACutterOnlyIfOneWillBeTried(t *testing.T) {
	w := newWorld(t, corpus.POS)
	steps := func(isFused func(first string) bool) int {
		job := w.fusedJob(isFused)
		job.DryRun = true
		result, err := job.Run(t.Context())
		w.check(err)
		return result.Estimate.Steps
	}
	never, always := steps(func(string) bool { return false }), steps(func(string) bool { return true })
	if byContext := steps(func(first string) bool { return first == "ki" }); always != never || byContext <= never {
		t.Errorf("%d steps without cuts, %d if the rules find them, and %d if the context decides", never, always, byContext)
	}
}
