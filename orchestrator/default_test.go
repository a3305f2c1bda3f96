package orchestrator_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

// standard is a job of the default effort. The world's encoder is the student's.
func (w *world) standard(gold tagging, sources ...string) orchestrator.Transfer {
	job := w.transfer(gold, sources...)
	job.Effort, job.Folds = settings.Standard, 0
	return job
}

// withDefaultEncoder makes that a folder which knows some words, since a folder comes before a hub name.
func withDefaultEncoder(t *testing.T, task corpus.Task, words []string) *world {
	w := newSerialWorld(t, task)
	t.Chdir(w.dir)
	if words != nil {
		w.check(checkpointtest.Model{Hidden: 48, Words: words}.Write(orchestrator.DefaultEncoder))
	}
	return w
}

func (w *world) loggedStages(model string) (names []string) {
	for _, record := range w.log(model) {
		names = append(names, record.Stage)
	}
	return slices.Compact(names)
}

func (w *world) hiddenSize(model string) int {
	return len(w.weights(model)["classifier.weight"]) / len(w.weights(model)["classifier.bias"])
}

func TestAStudentThatHasLearntFromTheAdaptedSoupIsKept(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, vocabulary)
	job := w.standard(partOfSpeech, w.descendant(1, rightOnHalf(0)))
	job.Encoder, job.Labeled = "", []corpus.File{w.corpus(24, partOfSpeech)}
	result, model, said := w.runSaying(job)
	want := []string{"fold 1 of 2", "fold 2 of 2", "adapt", "teach"} // and refine, unless it fits the sentences already
	if !slices.Equal(w.loggedStages(model)[:4], want) || w.hiddenSize(model) != 48 || !strings.Contains(said, "The student is kept") {
		t.Errorf("%v\n%s", w.loggedStages(model), said)
	}
	// The source is wrong on half the words, so the student has this from the adapted soup alone.
	if result.Contest.Student < 90 || result.Target.Accuracy < 90 || result.Steps >= 700 {
		t.Errorf("%+v after %d steps\n%s", result.Contest, result.Steps, result.Table())
	}
	if stored := w.tag(model, orchestrator.ModelOptions{View: orchestrator.SourcesView}, vocabulary[:1]); stored[0].Tags[0] != partOfSpeech(0) {
		t.Errorf("the stored sources say %v", stored)
	}
}

func TestTheSoupIsKeptIfTheStudentFallsShortOfIt(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, vocabulary[:20]) // it reads w23 as w2 and a piece that it lacks
	job := w.standard(partOfSpeech, w.descendant(1, wrongOnOne(partOfSpeech, "X")))
	job.Encoder, job.MaxUnknown, job.Folds = "", 1, 3
	result, model, said := w.runSaying(job)
	if slices.Contains(w.loggedStages(model), "refine") || w.hiddenSize(model) != 32 || result.Target.Accuracy < 99 || !strings.Contains(said, "The adapted soup is kept") {
		t.Errorf("%v\n%s%s", w.loggedStages(model), said, result.Table())
	}
	job.Out, job.Language = model, "gl"
	again, err := job.Run(t.Context())
	if w.check(err); result.Expected.High < 99 || again.Expected.Score != result.Expected.Score || again.Target.Accuracy != result.Target.Accuracy {
		t.Errorf("expected %+v, and on reopening %+v", result.Expected, again.Expected)
	}

	job.Out, job.Dev = "", w.corpus(20, partOfSpeech)
	if result, model := w.run(job); result.Contest.On != "dev" || w.hiddenSize(model) != 32 {
		t.Errorf("with a development set: %+v", result.Contest)
	}
}

func TestAnEffortStepsDownWithoutItsEncoderAndQuickWantsNone(t *testing.T) {
	w := withDefaultEncoder(t, corpus.POS, nil)
	job := w.standard(partOfSpeech, w.descendant(1, partOfSpeech))
	job.Encoder, job.Effort = "", settings.Best
	_, lowered, said := w.runSaying(job)
	if !strings.Contains(said, "going on without FacebookAI/xlm-roberta-large") || !strings.Contains(said, "going on without "+orchestrator.DefaultEncoder) {
		t.Error(said)
	}
	job.Effort = settings.Quick
	_, quick, said := w.runSaying(job)
	if strings.Contains(said, "xlm-roberta") || !slices.Equal(append(w.loggedStages(quick), w.loggedStages(lowered)...), []string{"refine", "refine"}) {
		t.Error(said)
	}
	job.Effort, job.ScoresOnly, job.Out = settings.Standard, true, w.path()
	if _, err := job.Run(t.Context()); err == nil {
		t.Error("an experiment's run took another encoder than its effort's")
	}
}

func TestRefiningLastsUntilTheSentencesAreFitted(t *testing.T) {
	w := newWorld(t, corpus.NER)
	steps := func(source tagging) int {
		job := w.transfer(entity, w.descendant(1, source))
		job.Settings.LearningRate, job.Settings.HeadRate, job.Folds = 1e-3, 1e-3, 0
		result, _ := w.run(job)
		if result.Target.Types["DATE"].F1 < 95 {
			t.Errorf("DATE was not learnt in %d steps", result.Steps)
		}
		return result.Steps
	}
	if known, unknown := steps(entity), steps(withoutDates); known != 48 || unknown <= known || unknown >= 240 {
		t.Errorf("%d steps from a source that has the type, and %d from one that lacks it", known, unknown)
	}
}

// wrongOnOne keeps a source from seeming to have seen the labelled sentences.
func wrongOnOne(gold tagging, wrong string) tagging {
	return func(word int) string {
		if word == 6 {
			return wrong
		}
		return gold(word)
	}
}

func onlyDates(word int) string {
	if entity(word) == "B-DATE" {
		return "B-DATE"
	}
	return "O"
}

// withFewDates has a job's labelled sentences show only the dates w4, w9 and w14, of the eight that there are.
func (w *world) withFewDates(job orchestrator.Transfer) orchestrator.Transfer {
	unseen := regexp.MustCompile(`(?m)^w(19|24|29|34|39) B-DATE\n`)
	job.Labeled = []corpus.File{w.file(unseen.ReplaceAllString(string(w.read(job.Labeled[0].Path)), ""))}
	job.Settings.LearningRate = 0 // the default
	return job
}

func TestASourceThatKnowsOnlyOneTypeTeachesIt(t *testing.T) {
	w := newWorld(t, corpus.NER)
	general, specialist := w.descendant(1, withoutDates), w.descendant(2, onlyDates)
	job := w.withFewDates(w.standard(entity, general))
	alone, _ := w.run(job)
	job.Sources = []string{general, specialist}
	for _, job.Effort = range []string{settings.Quick, settings.Standard} {
		if result, _ := w.run(job); result.Target.Types["DATE"].F1 < 90 || result.Target.F1 < 95 || alone.Target.Types["DATE"].F1 > 70 {
			t.Errorf("%s: DATE has %.1f F1, and %.1f without the specialist", job.Effort, result.Target.Types["DATE"].F1, alone.Target.Types["DATE"].F1)
		}
	}
}

var weightOf = regexp.MustCompile(`[:;] (soup 1|DATE=\S+|PER=\S+|\S+) (\d\.\d\d)`)

// teachersWeights reads them from a run's messages, in the teachers' order.
func teachersWeights(said string) (weights []float64) {
	_, line, _ := strings.Cut(said, "where they have a say")
	line, _, _ = strings.Cut(line, "\n")
	for _, found := range weightOf.FindAllStringSubmatch(line, -1) {
		weight, _ := strconv.ParseFloat(found[2], 64)
		weights = append(weights, weight)
	}
	return weights
}

func TestAWordListTeachesWhereItMatchesAsFarAsItIsRight(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.withFewDates(w.standard(entity, w.descendant(1, withoutDates)))
	job.WordLists = []orchestrator.WordList{
		{Type: "DATE", File: w.file("\ufeffw4\r\nw9\r\n\r\n w14 \r\nw19\r\nw24\r\nw29\r\nw34\r\nw39")},
		{Type: "PER", File: w.file("w0\nw2\nw3\n")}, // which are none
	}
	// The labelled sentences alone give three dates of eight, and so about 55 F1.
	result, _, said := w.runSaying(job)
	if result.Target.Types["DATE"].F1 < 90 || result.Target.Types["PER"].F1 < 98 || !strings.Contains(said, "of which 0 are PER") {
		t.Errorf("%v\n%s", result.Target, said)
	}

	job.Sources = nil
	if result, _ := w.run(job); result.Target.Types["DATE"].F1 < 90 {
		t.Errorf("with lists alone: %v", result.Target)
	}
	job.WordLists[0].Type, job.Out = "MONTH", w.path()
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "have no MONTH") {
		t.Errorf("a list of another type: %v", err)
	}
}

// The labelled sentences are few enough to be learnt by heart, and the soup is wrong on most words that they lack.
func TestASoupDoesNotWinTheAttentionByHavingSeenTheLabels(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.standard(partOfSpeech, w.source(16, rightOnHalf(0)))
	job.Labeled = []corpus.File{w.corpus(6, partOfSpeech)}
	job.Sources = append(job.Sources, w.predictionsFor(partOfSpeech, job.Labeled[0], job.Unlabeled[0], job.Test))
	result, _, said := w.runSaying(job)
	if weights := teachersWeights(said); len(weights) != 2 || weights[0] <= weights[1] || result.Target.Accuracy < 95 {
		t.Errorf("%v\n%s%s", weights, said, result.Table())
	}
}

func TestTheDefaultRunResumesToTheSameBytesInEveryStage(t *testing.T) {
	w := withDefaultEncoder(t, corpus.NER, vocabulary)
	job := w.standard(entity, w.descendant(1, withoutDates), w.descendant(2, withoutDates), w.source(16, entity))
	job.Settings.FreezeLayers, job.Folds, job.Labeled = 1, 3, []corpus.File{w.corpus(20, entity)}
	job.Encoder = ""
	job.WordLists = []orchestrator.WordList{{Type: "DATE", File: w.file("w4\nw9\n")}}
	result, unbroken := w.run(job)

	job.Out, job.Store = w.path(), w.path()
	stoppedIn := map[string]bool{}
	for runs, err := 0, context.Canceled; errors.Is(err, context.Canceled); runs++ {
		if runs > 60 {
			t.Fatal("the runs make no progress")
		}
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		job.Progress = func(p orchestrator.Progress) {
			stage, _, _ := strings.Cut(p.Stage, " ")
			if stage == "training" {
				steps++
			}
			// A check follows every sixteenth step, and is then cut short.
			if !stoppedIn[stage] || stage == "training" && steps > 2 && (p.Done == 16 || p.Done == 37 || p.Done == p.Total) || stage == "training" && p.Done == 0 && runs%2 == 0 {
				stoppedIn[stage] = true
				cancel()
			}
		}
		_, err = job.Run(ctx)
		if cancel(); !errors.Is(err, context.Canceled) {
			w.check(err)
		}
	}
	for _, file := range []string{"model.safetensors", "aggregator.safetensors", "log.jsonl", "metrics.json"} {
		if !slices.Equal(w.read(unbroken, file), w.read(job.Out, file)) {
			t.Errorf("%s differs", file)
		}
	}
	if _, err := os.Stat(job.Out + "/state.safetensors"); err == nil || len(result.Start.Families) != 2 || !stoppedIn["reading"] || !stoppedIn["comparing"] {
		t.Error(fmt.Sprint(result.Start, stoppedIn))
	}
}
