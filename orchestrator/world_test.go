package orchestrator_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

// world is a made-up language of 40 words, each with one tag, and a tiny encoder for it.
type world struct {
	*testing.T
	task    corpus.Task
	dir     string
	encoder string
	random  *rand.Rand
	paths   int
}

// tagging gives the tag of a word, by its number.
type tagging func(word int) string

var vocabulary = func() (words []string) {
	for word := range 40 {
		words = append(words, fmt.Sprint("w", word))
	}
	return words
}()

func partOfSpeech(word int) string { return []string{"NOUN", "VERB", "ADJ", "DET"}[word%4] }

func entity(word int) string { return []string{"O", "B-PER", "O", "B-LOC", "B-DATE"}[word%5] }

func newWorld(t *testing.T, task corpus.Task) *world {
	t.Parallel()
	return newSerialWorld(t, task)
}

// newSerialWorld is for a test that changes the environment or the working folder.
func newSerialWorld(t *testing.T, task corpus.Task) *world {
	w := &world{T: t, task: task, dir: t.TempDir(), random: rand.New(rand.NewPCG(1, 1))}
	w.encoder = w.model(32, nil)
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path() string {
	w.paths++
	return filepath.Join(w.dir, fmt.Sprint(w.paths))
}

// model writes an untrained model, which has a random head if it has labels.
func (w *world) model(hidden int, labels []string) string {
	dir := w.path()
	w.check(checkpointtest.Model{Hidden: hidden, Words: vocabulary, Labels: labels, Seed: uint64(w.paths)}.Write(dir))
	return dir
}

func (w *world) corpus(sentences int, tag tagging) corpus.File {
	if w.task == corpus.Dep {
		return w.treebank(sentences, tag)
	}
	var text strings.Builder
	for range sentences {
		for range 3 + w.random.IntN(8) {
			word := w.random.IntN(len(vocabulary))
			text.WriteString(vocabulary[word] + " " + tag(word) + "\n")
		}
		text.WriteString("\n")
	}
	path := w.path()
	w.check(os.WriteFile(path, []byte(text.String()), 0o644))
	return corpus.File{Path: path}
}

func (w *world) prepare(job *orchestrator.Training) {
	job.Encoder, job.Out, job.Store, job.Threads = w.encoder, w.path(), filepath.Join(w.dir, "store"), 1
	job.Settings.LearningRate, job.Settings.HeadRate = 1e-2, 1e-2
	if w.task == corpus.Dep { // a biaffine head is wide
		job.Settings.LearningRate, job.Settings.HeadRate = 3e-3, 1e-3
	}
}

func (w *world) finetune(train corpus.File) orchestrator.Finetune {
	job := orchestrator.NewFinetune(w.task)
	w.prepare(&job.Training)
	job.Train = []corpus.File{train}
	return job
}

// source trains a model of the given width to tag as tag does.
func (w *world) source(hidden int, tag tagging) string {
	job := w.finetune(w.corpus(160, tag))
	job.Encoder = w.model(hidden, nil)
	_, err := job.Run(w.Context())
	w.check(err)
	return job.Out
}

func (w *world) transfer(gold tagging, sources ...string) orchestrator.Transfer {
	job := orchestrator.NewTransfer(w.task)
	w.prepare(&job.Training)
	job.Sources, job.Test = sources, w.corpus(60, gold)
	job.Labeled, job.Unlabeled = []corpus.File{w.corpus(50, gold)}, []corpus.File{w.corpus(240, gold)}
	job.Effort = settings.Quick // or else each source would be adapted
	job.MultiView.Mu = 0.5      // an encoder that starts from nothing needs more labelled steps
	return job
}

// run runs the job into a new folder, which it returns.
func (w *world) run(job orchestrator.Transfer) (*orchestrator.Result, string) {
	w.Helper()
	job.Out = w.path()
	result, err := job.Run(w.Context())
	w.check(err)
	w.Logf("%s\n%s", job.Method, result.Table())
	return result, job.Out
}

func (w *world) read(path ...string) []byte {
	content, err := os.ReadFile(filepath.Join(path...))
	w.check(err)
	return content
}

func (w *world) sameModel(a, b string) bool {
	return slices.Equal(w.read(a, "model.safetensors"), w.read(b, "model.safetensors"))
}

func (w *world) tag(model string, options orchestrator.ModelOptions, sentences ...[]string) []corpus.Prediction {
	w.Helper()
	opened, err := orchestrator.OpenModel(w.Context(), model, options)
	w.check(err)
	predictions, err := opened.Tag(w.Context(), sentences)
	w.check(err)
	w.check(opened.Close())
	return predictions
}
