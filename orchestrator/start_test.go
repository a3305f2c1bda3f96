package orchestrator_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// descendant trains a source from the world's own encoder, whose lowest layer it leaves as it is.
func (w *world) descendant(seed uint64, tag tagging) string {
	job := w.finetune(w.corpus(160, tag))
	job.Settings.Seed, job.Settings.FreezeLayers, job.Settings.LearningRate = seed, 1, 1e-3
	_, err := job.Run(w.Context())
	w.check(err)
	return job.Out
}

func (w *world) weights(model string) map[string][]float32 {
	tensors, err := checkpoint.ReadTensors(filepath.Join(model, "model.safetensors"))
	w.check(err)
	weights := map[string][]float32{}
	for name, tensor := range tensors {
		weights[name] = tensor.Floats()
	}
	return weights
}

// untrained runs a job at rates that move no weight, so that its model is its start.
func (w *world) untrained(job orchestrator.Transfer) (*orchestrator.Result, string) {
	job.Settings.LearningRate, job.Settings.HeadRate, job.MultiView.RefineSteps = 1e-30, 0, 1
	return w.run(job)
}

func (w *world) taughtSteps(model string) (count int) {
	for _, record := range w.log(model) {
		if !record.Labeled {
			count++
		}
	}
	return count
}

func withoutDates(word int) string { return strings.Replace(entity(word), "B-DATE", "O", 1) }

func TestTheStartIsTheMeanOfTheUsefulKinWithHeadsByLabel(t *testing.T) {
	w := newWorld(t, corpus.NER)
	first, second := w.descendant(1, entity), w.descendant(2, withoutDates)
	useless := w.descendant(3, func(word int) string { return entity(word + 1) })
	job := w.transfer(entity, w.source(32, entity), useless, second, first)
	job.Labels = []string{"PER", "LOC", "DATE", "ORG"}
	result, model := w.untrained(job)
	if !slices.Equal(result.Start.Sources, []int{3, 2}) {
		t.Fatalf("%+v", result.Start)
	}
	got, a, b := w.weights(model), w.weights(first), w.weights(second)
	near := func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-6 }
	for name, weight := range got {
		for i := 0; i < len(weight) && !task.IsHeadWeight(name); i++ {
			if !near(weight[i], (a[name][i]+b[name][i])/2) {
				t.Fatalf("%s is not the mean", name)
			}
		}
	}
	// The labels are O B-DATE B-LOC B-ORG B-PER...; the first source lacks ORG, and the second DATE too.
	mine, ofA, ofB := got[task.HeadBias], a[task.HeadBias], b[task.HeadBias]
	want := []float32{(ofA[0] + ofB[0]) / 2, ofA[1], (ofA[2] + ofB[1]) / 2, 0, (ofA[3] + ofB[2]) / 2}
	if !slices.EqualFunc(mine[:5], want, near) {
		t.Errorf("biases %v, want %v", mine[:5], want)
	}
}

// The two heads began with other random weights, so their mean would be neither.
func TestASoupOfParsersTakesTheBestOnesHead(t *testing.T) {
	w := newWorld(t, corpus.Dep)
	job := w.transfer(relation, w.descendant(1, relation), w.descendant(2, relation))
	result, _ := w.untrained(job)
	if len(result.Start.Sources) < 2 || len(result.Start.Headless) != 1 || result.Target.LAS < 0.9*result.Sources[0].Scores.LAS || result.Target.LAS < 80 {
		t.Errorf("%+v\n%s", result.Start, result.Table())
	}
}

func TestASoupIsTaughtOnlyByOthersAndOnlyUntilItHasCaughtUp(t *testing.T) {
	w := newWorld(t, corpus.POS)
	good, half := w.descendant(1, partOfSpeech), w.descendant(1, rightOnHalf(0))
	job := w.transfer(partOfSpeech, good)
	job.Folds = 0
	_, untaught := w.run(job)
	job.Settings.Epochs = 2
	_, byEpochs := w.run(job)

	job.Sources, job.Settings.Epochs, job.MultiView.RefineSteps = []string{half, w.source(16, partOfSpeech)}, 0, 0
	result, taught := w.run(job)
	if w.taughtSteps(untaught) > 0 || w.taughtSteps(byEpochs) != 30 || w.taughtSteps(taught) < 10 || result.Steps >= 100 || result.Target.Accuracy < 95 {
		t.Errorf("%d, %d and %d steps of teaching, of %d", w.taughtSteps(untaught), w.taughtSteps(byEpochs), w.taughtSteps(taught), result.Steps)
	}
}

func TestADryRunChoosesTheStartAndWritesNothing(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job, said := w.transfer(partOfSpeech, w.descendant(1, partOfSpeech)), ""
	job.DryRun, job.Notify = true, func(message string) { said += message + "\n" }
	_, err := job.Run(t.Context())
	w.check(err)
	if _, err := os.Stat(job.Store); err == nil || !strings.Contains(said, "start: "+job.Sources[0]) {
		t.Errorf("store: %v\n%s", err, said)
	}
}

func TestAnEarlierModelIsContinued(t *testing.T) {
	w := newWorld(t, corpus.NER)
	job := w.transfer(entity, w.source(16, withoutDates))
	job.Start, job.Encoder = w.descendant(1, entity), ""
	result, model := w.run(job)
	if result.Target.F1 < 98 {
		t.Errorf("a worse source did harm:\n%s", result.Table())
	}
	for _, file := range []string{"run.json", "polyview.json", "metrics.json", "report.html"} {
		if strings.Contains(string(w.read(model, file)), w.dir) {
			t.Errorf("%s has a local path", file)
		}
	}
	job.Out, job.Start = model, w.descendant(2, entity)
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "another --start") {
		t.Errorf("another start in the same folder: %v", err)
	}
}

// The default encoder is a folder here, since a folder comes before a hub name.
func TestASourceThatOnlySpellsTheLanguageLosesToTheEncoder(t *testing.T) {
	w := newSerialWorld(t, corpus.POS)
	t.Chdir(w.dir)
	w.check(checkpointtest.Model{Hidden: 32, Words: vocabulary}.Write(orchestrator.DefaultEncoder))
	w.encoder = w.path()
	w.check(checkpointtest.Model{Hidden: 32, Words: strings.Fields("##0 ##1 ##2 ##3 ##4 ##5 ##6 ##7 ##8 ##9")}.Write(w.encoder))
	job, said := w.transfer(partOfSpeech, w.descendant(1, partOfSpeech)), ""
	job.Encoder, job.DryRun, job.Notify = "", true, func(message string) { said += message + "\n" }
	_, err := job.Run(t.Context())
	if w.check(err); !strings.Contains(said, "reads this language badly") || !strings.Contains(said, "start: the bare encoder, "+orchestrator.DefaultEncoder) {
		t.Error(said)
	}
}

func TestTheEndingIsTheMeanOverTheRefiningSteps(t *testing.T) {
	w := newWorld(t, corpus.POS)
	job := w.transfer(partOfSpeech, w.descendant(1, rightOnHalf(0)))
	job.MultiView.RefineSteps = 4 // of which the first and the last are averaged
	_, mean := w.run(job)
	job.MultiView.Ending = settings.LastEnding
	result, last := w.run(job)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.Out, job.SaveEvery = w.path(), 1
	var first []float32
	job.Progress = func(p orchestrator.Progress) {
		if p.Stage == "training" && int(p.Done) == result.Steps-2 { // the step before has been saved
			first = w.savedWeight(job.Out, task.HeadBias)
			cancel()
		}
	}
	if _, err := job.Run(ctx); err != nil && !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	got, final := w.weights(mean)[task.HeadBias], w.weights(last)[task.HeadBias]
	for i := range got {
		if math.Abs(float64(got[i]-(first[i]+final[i])/2)) > 1e-6 || slices.Equal(got, final) {
			t.Fatalf("%v is not between %v and %v", got, first, final)
		}
	}
}

func (w *world) savedWeight(model, name string) []float32 {
	state, err := training.OpenState(filepath.Join(model, "state.safetensors"))
	w.check(err)
	defer func() { w.check(state.Close()) }()
	return slices.Clone(graphs.View[float32](state.Tensors["weight/"+name].Bytes))
}
