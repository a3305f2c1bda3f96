// Step times full fine-tuning steps on a labelled file, through the training loop
// itself, and prints each step's real pieces and seconds as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

var (
	model     = flag.String("model", "", "the encoder")
	taskName  = flag.String("task", "ner", "ner, pos or dep")
	input     = flag.String("input", "", "the corpus; its embedding rows are trained, and batches are cut from its start")
	steps     = flag.Int("steps", 10, "the number of steps")
	batch     = flag.Int("batch", 16, "sentences a step")
	threads   = flag.Int("threads", 0, "threads")
	precision = flag.String("precision", "auto", "auto, fp32 or int8")
	engine    = flag.String("engine", "session", "session or ort-training")
	device    = flag.String("device", "cpu", "cpu or cuda")
	freeze    = flag.Int("freeze", 0, "layers to freeze")
	profile   = flag.String("profile", "", "prefix of a file for the time of each operator")
)

func main() {
	flag.Parse()
	runtime.CollectEarly() // as in the command
	if err := measure(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context) error {
	job := corpus.Task(*taskName)
	head := task.HeadFor(job)
	text, err := corpus.ReadLabeled(corpus.File{Path: *input}, job)
	if err != nil {
		return err
	}
	start, err := checkpoint.Open(ctx, *model, nil)
	if err != nil {
		return err
	}
	weights, err := start.FrozenEncoderWeights()
	if err == nil {
		err = weights.Load(max(*threads, 1), func(name string) bool { return !encoder.IsFrozen(name, *freeze) })
	}
	if err != nil {
		return err
	}
	names := labels.Target(job, slices.Concat(text.Tags()...))
	maps.Copy(weights, head.New(start.Config.Hidden, len(names), 1))

	selected, _, err := runtime.Select(ctx, *device, nil)
	if err != nil {
		return err
	}
	run := training.Run{
		Network:  network.Network{Heads: task.Heads{head}, Target: &encoder.Encoder{Config: start.Config, Weights: weights}},
		Stages:   []recipe.Stage{{}},
		Settings: orchestrator.NewFinetune(job).Settings,
		Runtime:  runtime.Options{Device: selected, Threads: *threads, Profile: *profile},
		Engine:   settings.Engine(*engine),
	}
	run.Settings.LearningRate, run.Settings.FreezeLayers = 2e-5, *freeze
	run.Precision = network.TrainingPrecision(run.Engine, graphs.Precision(*precision), start.Config, run.Runtime)
	var order []int
	tokenizing := make([]time.Duration, len(text.Sentences)) // by step; it is done ahead, but counts
	for index, sentence := range text.Sentences {
		began := time.Now()
		example := network.Example{Words: len(sentence.Words), Pieces: start.Encode(sentence.Words), Gold: network.GoldOf(sentence, names, nil)}
		tokenizing[index / *batch] += time.Since(began)
		run.Examples, order = append(run.Examples, example), append(order, index)
	}
	for chosen := range slices.Chunk(order[:*steps**batch], *batch) {
		run.Steps = append(run.Steps, training.Step{Examples: chosen, Labeled: true, Epoch: 1})
	}

	last := time.Now()
	run.AfterStep = func(record training.Record) error {
		seconds := (time.Since(last) + tokenizing[record.Step-1]).Seconds()
		last = time.Now()
		return json.NewEncoder(os.Stdout).Encode(map[string]any{"pieces": record.Pieces, "seconds": seconds, "loss": record.Loss})
	}
	return run.Train(ctx)
}
