package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/store"
)

// pretrained writes an encoder that guesses masked words at random. It has a word that no text uses.
func (w *world) pretrained(dir string, hidden int) string {
	w.check(checkpointtest.Model{Hidden: hidden, Words: append(slices.Clone(vocabulary), "unused"), Masked: true}.Write(dir))
	return dir
}

// prose has a language to learn: each sentence keeps to five words, which share their part of speech.
func (w *world) prose(sentences int) corpus.File {
	var text strings.Builder
	for range sentences {
		topic := w.random.IntN(8)
		for range 10 {
			word := topic + 8*w.random.IntN(5)
			fmt.Fprintln(&text, vocabulary[word], partOfSpeech(word))
		}
		text.WriteString("\n")
	}
	return w.file(text.String())
}

func (w *world) adapt(text corpus.File, steps int) orchestrator.Adapt {
	job := orchestrator.NewAdapt()
	job.Encoder, job.Unlabeled, job.AdaptSteps = w.encoder, []corpus.File{text}, steps
	job.Out, job.Store, job.Threads = w.path(), filepath.Join(w.dir, "store"), 1
	return job
}

func (w *world) adaptedInStore() (holdings []store.Holding) {
	all, err := store.List(filepath.Join(w.dir, "store"))
	w.check(err)
	return slices.DeleteFunc(all, func(h store.Holding) bool { return h.Adapted == nil })
}

func (w *world) encoderWeight(model, name string) []float32 {
	opened, err := checkpoint.Open(w.Context(), model, nil)
	w.check(err)
	weights, err := opened.EncoderWeights()
	w.check(err)
	return weights[name].Floats()
}

func TestAnUnknownLanguageIsLearntOnceByTheSmallEncoder(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, nil)
	w.pretrained(orchestrator.DefaultEncoder, 48)
	w.encoder = w.pretrained(recipe.Small.Name, 32)
	job := w.standard(partOfSpeech, w.descendant(1, rightOnHalf(0)))
	worthLabeling := w.file("a b c\nd e f\n")
	job.Encoder, job.Unlabeled = "", []corpus.File{w.prose(2500), worthLabeling}
	job.DryRun = true
	priced, _ := w.run(job)
	if priced.Estimate.Adapting <= 0 || !strings.Contains(priced.Stages, "1. language") || len(w.adaptedInStore()) > 0 {
		t.Errorf("a dry run expects %v\n%s", priced.Estimate, priced.Stages)
	}

	job.DryRun = false
	result, model, said := w.runSaying(job)
	if !strings.Contains(said, orchestrator.DefaultEncoder+" has hardly seen this language") || w.hiddenSize(model) != 32 || result.Adapted.After >= result.Adapted.Before {
		t.Errorf("%+v\n%s", result.Adapted, said)
	}
	if !strings.Contains(string(w.read(model, "README.md")), "trained on its maker's text") || result.Adapted.Text != "" {
		t.Errorf("%+v\n%s", result.Adapted, w.read(model, "README.md"))
	}

	if !slices.Contains(w.loggedStages(model), "teach") {
		t.Errorf("the student that learnt the language was not taught its tags: %v", w.loggedStages(model))
	}

	job.Labeled, job.Settings.Seed = []corpus.File{w.corpus(30, partOfSpeech)}, 2
	if again, _, said := w.runSaying(job); strings.Contains(said, "on held-out text") || again.Estimate.Adapting > 0 || *again.Adapted != *result.Adapted {
		t.Errorf("a second round:\n%s", said)
	}
	said = ""
	job.Notify = func(message string) { said += message }
	_, err := orchestrator.Select{Transfer: job, Count: 1}.Run(t.Context(), io.Discard)
	if w.check(err); !strings.Contains(said, "has learnt from this text") {
		t.Errorf("select:\n%s", said)
	}

	quick := job
	quick.Effort, quick.AdaptSteps = settings.Quick, 40
	quick.Store = w.path()
	if result, model := w.run(quick); result.Adapted == nil || len(result.Start.Sources) != 1 || !slices.Equal(w.loggedStages(model), []string{"refine"}) {
		t.Errorf("--effort quick with --adapt-steps: %+v", result.Start)
	}

	held := w.adaptedInStore()
	_, err = orchestrator.Prune{Options: job.Options, Sources: []string{held[0].Fingerprint}}.Run()
	if _, left := os.Stat(filepath.Join(job.Store, held[0].Fingerprint)); len(held) != 1 || err != nil || left == nil {
		t.Errorf("the store held %v, and pruning gave %v", held, err)
	}
}

func TestTheStageIsSkippedWithTooLittleTextOrWhenTold(t *testing.T) {
	w := newWorld(t, corpus.POS)
	w.encoder = w.pretrained(w.path(), 32)
	job := w.standard(partOfSpeech, w.descendant(1, partOfSpeech))
	if result, _, said := w.runSaying(job); result.Adapted != nil || !strings.Contains(said, "more raw text will help") {
		t.Error(said)
	}
	job.Unlabeled, job.AdaptSteps = []corpus.File{w.prose(1100)}, 0
	if result, _ := w.run(job); result.Adapted != nil {
		t.Error("it adapted with --adapt-steps 0")
	}
	tooShort := w.adapt(w.prose(20), -1)
	if _, err := tooShort.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "200 words are too few") {
		t.Error(err)
	}
	tooShort.Encoder, tooShort.AdaptSteps = job.Sources[0], 10
	if _, err := tooShort.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "has no head that guesses masked words") {
		t.Error(err)
	}
}

func TestAnAdaptedEncoderKnowsTheLanguageAndSharesItWithTheSoup(t *testing.T) {
	w := newWorld(t, corpus.POS)
	w.encoder = w.pretrained(w.path(), 32)
	text := w.prose(1100)
	adapt := w.adapt(text, 400)
	_, err := adapt.Run(t.Context())
	w.check(err)
	// A hidden word is one of five, where the frequencies leave forty.
	if note := store.ReadAdapted(adapt.Out); note.After > 2.2 || note.Chance < 3.6 || note.Text != "" || note.BaseName != "" {
		t.Errorf("%+v", note)
	}
	before, after := w.encoderWeight(w.encoder, encoder.PieceTable), w.encoderWeight(adapt.Out, encoder.PieceTable)
	if unused := len(before) - 32; !slices.Equal(before[unused:], after[unused:]) || slices.Equal(before[unused-32:unused], after[unused-32:unused]) {
		t.Error("a piece outside the text has changed, or one inside it has not")
	}

	source := w.descendant(1, partOfSpeech)
	job := w.standard(partOfSpeech, source)
	job.Unlabeled, job.Encoder = []corpus.File{text}, adapt.Out
	if result, _, said := w.runSaying(job); !strings.Contains(said, "knows this language") || result.Adapted == nil || result.Estimate.Adapting > 0 {
		t.Error(said)
	}

	// The lowest layer is frozen, so the result has it as the start did.
	const name = "encoder.layer.0.output.dense.weight"
	job.Encoder, job.AdaptSteps, job.Settings.FreezeLayers = w.encoder, 400, 1
	_, model := w.run(job)
	before, after = w.encoderWeight(w.encoder, name), w.encoderWeight(adapt.Out, name)
	want := w.encoderWeight(source, name)
	for i := range want {
		want[i] += (after[i] - before[i]) / 2
	}
	if !slices.Equal(w.encoderWeight(model, name), want) || slices.Equal(before, after) {
		t.Error("the soup is not its source plus half of what the encoder has learnt")
	}

	further := w.finetune(w.corpus(8, partOfSpeech))
	further.Encoder, further.Start, further.Settings.Epochs = "", model, 1
	continued, err := further.Run(t.Context())
	if w.check(err); continued.Adapted == nil {
		t.Error("a model that goes on from it doesn't say that its weights have seen the text")
	}

	// After so few steps the adapted encoder is still kin of its base, and so is a source that is made from it.
	adapt, job.AdaptSteps = w.adapt(text, 20), 20
	_, err = adapt.Run(t.Context())
	w.check(err)
	w.encoder = adapt.Out
	job.Sources = []string{w.descendant(2, partOfSpeech)}
	if result, model := w.run(job); len(result.Start.Sources) == 0 || !slices.Equal(w.encoderWeight(model, name), w.encoderWeight(job.Sources[0], name)) {
		t.Error("a source that had the change already got it again")
	}
}

func TestAdaptingResumesToTheSameBytes(t *testing.T) {
	w := newWorld(t, corpus.POS)
	w.encoder = w.pretrained(w.path(), 32)
	job := w.adapt(w.prose(500), 250)
	_, err := job.Run(t.Context())
	w.check(err)
	unbroken := job.Out

	job.Out, job.Store = w.path(), w.path()
	for _, stop := range []int64{20, 50, 77, 250} {
		ctx, cancel := context.WithCancel(t.Context())
		job.Progress = func(p orchestrator.Progress) {
			if p.Stage == "adapting" && p.Done == stop {
				cancel()
			}
		}
		if _, err := job.Run(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopped at step %d: %v", stop, err)
		}
		cancel()
	}
	var first []int64
	job.Progress = func(p orchestrator.Progress) { first = append(first, p.Done) }
	_, err = job.Run(t.Context())
	if w.check(err); !w.sameModel(unbroken, job.Out) || first[0] != 250 || !slices.Equal(w.read(unbroken, "README.md"), w.read(job.Out, "README.md")) {
		t.Errorf("the last run began at step %d, or its encoder differs", first[0])
	}
}

// The words of this text are drawn one by one, so nothing can do better than their frequencies.
func TestAnEncoderThatEndsAtTheFrequenciesIsNotUsed(t *testing.T) {
	w := newWorld(t, corpus.POS)
	w.encoder = w.pretrained(w.path(), 32)
	job := w.standard(partOfSpeech, w.descendant(1, partOfSpeech))
	job.Unlabeled, job.AdaptSteps = []corpus.File{w.corpus(800, partOfSpeech)}, 200
	result, _, said := w.runSaying(job)
	if result.Adapted != nil || result.Target.Accuracy < 99 || !strings.Contains(said, "learning rate 0.0001;") || !strings.Contains(said, "learnt nothing") || len(w.adaptedInStore()) > 0 {
		t.Error(said)
	}
}

func TestBesideASoupThatKnowsAsMuchTheStudentIsJudgedByFoldsAndNotTaught(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, nil)
	w.pretrained(orchestrator.DefaultEncoder, 48)
	job := w.standard(partOfSpeech, w.descendant(1, partOfSpeech))
	job.Encoder, job.Labeled = "", []corpus.File{w.corpus(8, partOfSpeech)} // which lack many words
	job.Settings.LearningRate, job.Settings.HeadRate = 1e-4, 1e-3
	result, model := w.run(job)
	if result.Contest.On != "folds" || result.Contest.Student > 80 || slices.Contains(w.loggedStages(model), "teach") || w.hiddenSize(model) != 32 || result.Target.Accuracy < 95 {
		t.Errorf("%v\n%s", w.loggedStages(model), result.Table())
	}
}

func TestBesideOtherTeachersASoupThatKnowsAsMuchIsTheStudent(t *testing.T) {
	w := withDefaultEncoder(t, corpus.NER, nil)
	w.pretrained(orchestrator.DefaultEncoder, 48)
	job := w.withFewDates(w.standard(entity, w.descendant(1, withoutDates)))
	job.Encoder, job.WordLists = "", []orchestrator.WordList{{Type: "DATE", File: w.file("w4\nw9\nw14\nw19\nw24\nw29\nw34\nw39")}}
	result, model := w.run(job)
	if !slices.Contains(w.loggedStages(model), "teach") || w.hiddenSize(model) != 32 || len(result.Start.Sources) != 1 || result.Target.Types["DATE"].F1 < 90 {
		t.Errorf("%v\n%s", w.loggedStages(model), result.Table())
	}
}
