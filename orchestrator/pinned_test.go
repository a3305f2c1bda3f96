package orchestrator_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

var repin = flag.Bool("repin", false, "write testdata/pinned anew, after a deliberate change to a method")

// outcome is what a run computed, in few numbers.
type outcome struct {
	Losses []float64 `json:"losses,omitempty"`
	// Weights has a random projection of each weight file, which a change to any weight moves.
	Weights []float64 `json:"weights,omitempty"`
	// Scores are those of the sources, and then of each view.
	Scores []float64 `json:"scores"`
	// Expected is the expected score and its interval.
	Expected []float64 `json:"expected,omitempty"`
}

// closeTo allows for the order in which other processors add.
var closeTo = cmpopts.EquateApprox(1e-3, 1e-3)

func (w *world) outcome(result *orchestrator.Result, model string) (o outcome) {
	if result.Steps > 0 {
		for _, record := range w.log(model) {
			o.Losses = append(o.Losses, record.Loss)
		}
	}
	for _, file := range []string{"aggregator.safetensors", "model.safetensors"} {
		if weights, err := checkpoint.ReadTensors(filepath.Join(model, file)); err == nil {
			o.Weights = append(o.Weights, project(weights))
		}
	}
	for _, source := range result.Sources {
		o.Scores = append(o.Scores, source.Scores.Headline())
	}
	if result.Aggregated != nil {
		o.Scores = append(o.Scores, result.Aggregated.Headline())
	}
	if result.Target != nil {
		o.Scores = append(o.Scores, result.Target.Headline())
	}
	return o
}

func project(weights graphs.Tensors) (sum float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		for _, weight := range weights[name].Floats() {
			sum += float64(weight) * random.NormFloat64()
		}
	}
	return sum
}

func expectPinned[T any](w *world, name string, got T) {
	path := filepath.Join("testdata", "pinned", name+".json")
	if *repin {
		content, err := json.Marshal(got)
		w.check(err)
		w.check(os.WriteFile(path, content, 0o644))
	}
	var want T
	w.check(json.Unmarshal(w.read(path), &want))
	if difference := cmp.Diff(want, got, closeTo); difference != "" {
		w.Error(difference)
	}
}

// The pinned numbers are those of the first release.
func TestEveryMethodComputesWhatIsPinned(t *testing.T) {
	for task, gold := range map[corpus.Task]tagging{corpus.NER: entity, corpus.POS: partOfSpeech, corpus.Dep: relation} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			job := w.pinnedJob(gold)
			got := map[orchestrator.Method]outcome{}
			for _, job.Method = range orchestrator.Methods() {
				got[job.Method] = w.outcome(w.run(job))
			}
			expectPinned(w, string(task), got)
			if first, second := got[orchestrator.Sub], got[orchestrator.SoftAvg]; math.Abs(first.Weights[1]-second.Weights[0]) < 1e-4 {
				t.Error("the pins can't tell two methods apart")
			}
		})
	}
}

// pinnedJob has two sources that differ in width and in what they have seen.
func (w *world) pinnedJob(gold tagging) orchestrator.Transfer {
	job := w.transfer(gold)
	for _, hidden := range []int{32, 16} {
		source := w.finetune(w.corpus(16, gold))
		source.Encoder, source.Settings.Epochs = w.model(hidden, nil), 8
		_, err := source.Run(w.Context())
		w.check(err)
		job.Sources, job.SourceData = append(job.Sources, source.Out), append(job.SourceData, source.Train[0])
	}
	job.Labeled, job.Unlabeled, job.Test = []corpus.File{w.corpus(16, gold)}, []corpus.File{w.corpus(32, gold)}, w.corpus(8, gold)
	job.Settings.Epochs, job.MultiView.RefineSteps, job.Rounds, job.Oracles = 2, 2, 2, true
	job.Start, job.Settings.FirstPieces = settings.StartEncoder, true
	return job
}

// Each kind of start takes its own path. The rates are low, so that no run magnifies another processor's rounding.
func TestTheDefaultRunComputesWhatIsPinned(t *testing.T) {
	for task, gold := range map[corpus.Task]tagging{corpus.NER: entity, corpus.Dep: relation} {
		t.Run(string(task), func(t *testing.T) {
			w := newWorld(t, task)
			source := func(encoder string, seed uint64, epochs int) string {
				job := w.finetune(w.corpus(32, gold))
				job.Encoder, job.Settings.Seed, job.Settings.Epochs, job.Settings.FreezeLayers, job.Settings.LearningRate = encoder, seed, epochs, 1, 1e-3
				_, err := job.Run(w.Context())
				w.check(err)
				return job.Out
			}
			first, second, stranger := source(w.encoder, 1, 4), source(w.encoder, 2, 4), source(w.model(16, nil), 3, 12)
			soup := w.transfer(gold, first, second, stranger)
			soup.Effort, soup.Unlabeled = settings.Standard, []corpus.File{w.corpus(64, gold)}
			soup.Labeled, soup.Test = []corpus.File{w.corpus(20, gold)}, w.corpus(8, gold)
			soup.Settings.LearningRate, soup.Settings.HeadRate, soup.MultiView.AggregatorRate = 1e-4, 1e-4, 1e-4
			zeroShot, continued, bare := soup, soup, soup
			soup.MultiView.RefineSteps, bare.MultiView.RefineSteps = 12, 12 // at these rates they would never fit
			zeroShot.Labeled, continued.Start, bare.Sources = nil, first, []string{stranger}

			got, jobs := map[string]outcome{}, map[string]orchestrator.Transfer{"soup": soup, "zero-shot": zeroShot}
			if task == corpus.NER { // a parser's steps are slow
				jobs["continued"], jobs["bare"] = continued, bare
			}
			for name, job := range jobs {
				result, model := w.run(job)
				pinned := w.outcome(result, model)
				if x := result.Expected; x != nil {
					pinned.Expected = []float64{x.Score, x.Low, x.High}
				}
				got[name] = pinned
			}
			expectPinned(w, "default-"+string(task), got)
		})
	}
}
