package orchestrator_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func (w *world) file(content string) corpus.File {
	path := w.path()
	w.check(os.WriteFile(path, []byte(content), 0o644))
	return corpus.File{Path: path}
}

func (w *world) selection(text corpus.File, sources ...string) orchestrator.Select {
	job := orchestrator.NewSelect(w.task)
	w.prepare(&job.Training)
	job.Sources, job.Unlabeled, job.Count = sources, []corpus.File{text}, 10
	return job
}

func (w *world) choose(job orchestrator.Select) (corpus.File, []corpus.Sentence) {
	var out strings.Builder
	_, err := job.Run(w.Context(), &out)
	w.check(err)
	file := w.file(out.String())
	read, err := corpus.ReadLabeled(file, w.task)
	w.check(err)
	return file, read.Sentences
}

// spelt is a sentence of tokens that differs from others in its letters, though all end in one unknown piece.
func spelt(number int, words ...string) string {
	return fmt.Sprintf("%s %c%c\n", strings.Join(words, " "), 'α'+number%16, 'α'+number/16)
}

func TestSelectFindsTheRareWordsThatTheSourcesAreUnsureOf(t *testing.T) {
	w := newWorld(t, corpus.POS)
	// The source has seen words 36 to 39 with any tag, and only one sentence in sixteen has such a word.
	training := w.finetune(w.corpus(500, func(word int) string {
		if word >= 36 {
			return partOfSpeech(w.random.IntN(4))
		}
		return partOfSpeech(word)
	}))
	training.Settings.FreezeLayers, training.Settings.Epochs = 1, 15
	_, err := training.Run(t.Context())
	w.check(err)
	text := "w1 w2\n- - - 1 2 3\nw36 w36 w36 w36 w36 w36 w36 w36\n"
	for number := range 256 {
		words := []string{vocabulary[w.random.IntN(12)], vocabulary[12+w.random.IntN(12)], vocabulary[24+w.random.IntN(12)]}
		if number%16 == 0 {
			words[1] = vocabulary[36+number/16%4]
		}
		text += strings.Repeat(spelt(number, words...), 2)
	}
	tokens := w.file(text)
	tokens.Format = corpus.FormatTokens
	job := w.selection(tokens, training.Out)
	job.Words, job.MaxUnknown = 40, 1
	job.Settings.LearningRate, job.Settings.HeadRate = 1e-3, 1e-3
	file, chosen := w.choose(job)

	rare, seen := map[string]bool{}, map[string]bool{}
	for _, s := range chosen {
		if slices.Index(vocabulary, s.Words[1]) >= 36 {
			rare[s.Words[1]] = true
		}
		if len(s.Words) != 4 || seen[s.Key()] || s.Tags[0] != partOfSpeech(slices.Index(vocabulary, s.Words[0])) {
			t.Errorf("junk, a repeat or a wrong label: %v", s)
		}
		seen[s.Key()] = true
	}
	if again, _ := w.choose(job); len(chosen) != 10 || len(rare) < 3 || !slices.Equal(w.read(again.Path), w.read(file.Path)) {
		t.Errorf("%d sentences have %d of the rare words, or a second run chose others", len(chosen), len(rare))
	}

	file.Reviewed = true
	job.Labeled = []corpus.File{file}
	if _, second := w.choose(job); len(second) != 10 || corpus.Overlap(chosen, second) > 0 {
		t.Errorf("the second round has %d sentences, %d of them from the first", len(second), corpus.Overlap(chosen, second))
	}
}

func TestWhatSelectWritesInAnyFormatTrainsAModel(t *testing.T) {
	for task, formats := range map[corpus.Task][]string{
		corpus.NER: {"csv", "xlsx", "label-studio", "doccano", "jsonl", "conllu", "columns"}, corpus.Dep: {"csv", "xlsx", "conllu"},
	} {
		t.Run(string(task), func(t *testing.T) {
			w, gold := newWorld(t, task), map[corpus.Task]tagging{corpus.NER: entity, corpus.Dep: relation}[task]
			// This source is no kin of the encoder, so its soft labels do the choosing.
			job := w.selection(w.corpus(200, gold), w.source(16, gold))
			job.Count = 4
			var first []corpus.Sentence
			for _, job.Format = range formats {
				file, chosen := w.choose(job)
				if first == nil {
					first = chosen
				}
				same := func(a, b corpus.Sentence) bool {
					return a.Key() == b.Key() && slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Heads, b.Heads)
				}
				file.Reviewed = true
				training := w.finetune(file)
				training.DryRun = true
				if _, err := training.Run(t.Context()); err != nil || len(chosen) != 4 || !slices.EqualFunc(chosen, first, same) {
					t.Errorf("%s: %v, error %v", job.Format, chosen, err)
				}
			}
		})
	}
}

func TestTheSourcesCoverTheWordsThatAreLeftOpen(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.source(16, partOfSpeech))
	job.Unlabeled, job.Settings.Epochs, job.MultiView.RefineSteps = []corpus.File{w.corpus(1, partOfSpeech)}, 1, 80
	job.Labeled = []corpus.File{w.corpus(50, func(word int) string {
		if word >= 20 {
			return corpus.Open
		}
		return partOfSpeech(word)
	})}
	covered, _ := w.run(job)
	job.Method, job.Settings.Epochs = orchestrator.FinetuneOnly, 20
	if alone, _ := w.run(job); covered.Target.Accuracy < 95 || alone.Target.Accuracy > 80 || alone.Target.Accuracy < 45 {
		t.Errorf("%.1f with the source, and %.1f without", covered.Target.Accuracy, alone.Target.Accuracy)
	}
}

func TestTheExpectedScoreComesFromSentencesThatTheModelHasNotSeen(t *testing.T) {
	w := newWorld(t, corpus.POS)
	// A third of the words take any tag, so no model can pass about 75%, but one can learn 50 sentences by heart.
	noisy := func(word int) string {
		if word%3 == 0 {
			return partOfSpeech(w.random.IntN(4))
		}
		return partOfSpeech(word)
	}
	job := w.transfer(noisy, w.descendant(1, partOfSpeech))
	job.Test = w.corpus(400, noisy)
	// One 90% interval in ten misses, so a single sample shows nothing.
	var result *orchestrator.Result
	model, held := "", 0
	for range 10 {
		result, model = w.run(job)
		x := result.Expected
		if x.Low <= result.Target.Accuracy && result.Target.Accuracy <= x.High {
			held++
		}
		if x.High-x.Low > 12 {
			t.Errorf("%+v", x)
		}
		job.Labeled = []corpus.File{w.corpus(50, noisy)}
	}
	if held < 8 {
		t.Errorf("%d of 10 intervals hold the test score", held)
	}
	if metrics := string(w.read(model, "metrics.json")); !strings.Contains(metrics, `"expected_score"`) || !strings.Contains(result.Table(), "90% interval") {
		t.Error(metrics)
	}
}

func TestAWrongLabelIsListedWithItsLineAndATwinIsNamed(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.transfer(entity, w.descendant(1, wrongOnOne(entity, "O")))
	clean := string(w.read(job.Labeled[0].Path))
	job.Labeled[0] = w.file("w0 O\nw1 B-LOC\n\nw3 B-LOCATION\nw2 O\n\n" + clean)
	_, model, said := w.runSaying(job)
	_, listed, _ := strings.Cut(said, "firmly disagrees:\n")
	if !strings.Contains(listed, job.Labeled[0].Path+`:2: "w1" has B-LOC; the model says B-PER`) || strings.Count(listed, "the model says") > 4 {
		t.Error(said)
	}
	if !strings.Contains(said, "both LOC and LOCATION") || strings.Contains(string(w.read(model, "metrics.json")), "w1") {
		t.Error(said)
	}
}

func TestPredictKeepsLabelsAndDecodesAroundThem(t *testing.T) {
	tagged := func(w *world, model, input string) string {
		var out strings.Builder
		w.check(orchestrator.Predict{Model: model, Input: w.file(input), KeepLabels: true}.Run(t.Context(), &out))
		return out.String()
	}
	// The model takes w0 for no entity and w1 for a person. It has never heard of ORG.
	w := newWorld(t, corpus.NER)
	if got := tagged(w, w.source(16, entity), "w0 ?\nw2 I-LOC\nw1 O\nw1 ?\nw5 B-ORG\n"); got != "w0 B-LOC\nw2 I-LOC\nw1 O\nw1 B-PER\nw5 B-ORG\n" {
		t.Error(got)
	}
	// It takes w0 for the root, but a tree has only one.
	w.task = corpus.Dep
	got := tagged(w, w.source(16, relation), "1\tw0\t_\t_\t_\t_\t_\t?\t_\t_\n2\tw10\t_\t_\t_\t_\t0\troot\t_\t_\n3\tw20\t_\t_\t_\t_\t?\tamod\t_\t_\n")
	if strings.Count(got, "root") != 1 || !strings.Contains(got, "w10\t_\t_\t_\t_\t0\troot") || !strings.Contains(got, "w20\t_\t_\t_\t_\t2\tamod") {
		t.Error(got)
	}
}
