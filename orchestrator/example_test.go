package orchestrator_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/orchestrator"
)

// This trains a source, transfers from it and tags a sentence. A tiny random encoder stands
// in for a pretrained one, which is why the learning rates are so high.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	file := func(name, content string) []corpus.File {
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		return []corpus.File{{Path: filepath.Join(dir, name)}}
	}
	encoder := filepath.Join(dir, "encoder")
	check(checkpointtest.Model{Hidden: 32, Words: strings.Fields("Ada Paris Lugo in en")}.Write(encoder))

	source := orchestrator.NewFinetune(corpus.NER)
	source.Train = file("english.txt", "Ada B-PER\nin O\nParis B-LOC\n")
	source.Encoder, source.Out, source.Settings.LearningRate = encoder, filepath.Join(dir, "english"), 3e-3
	_, err = source.Run(ctx)
	check(err)

	job := orchestrator.NewTransfer(corpus.NER)
	job.Sources = []string{source.Out}
	job.Labeled = file("labelled.txt", "Ada B-PER\nen O\nLugo B-LOC\n")
	job.Unlabeled = file("text.txt", "Ada en Paris\n")
	job.Unlabeled[0].Format = corpus.FormatTokens
	job.Encoder, job.Out, job.Settings.LearningRate = encoder, filepath.Join(dir, "galician"), 3e-3
	job.Store = filepath.Join(dir, "store")
	_, err = job.Run(ctx)
	check(err)

	model, err := orchestrator.OpenModel(ctx, job.Out, orchestrator.ModelOptions{})
	check(err)
	defer func() { check(model.Close()) }()
	predictions, err := model.Tag(ctx, [][]string{{"Ada", "en", "Paris"}})
	check(err)
	fmt.Println(predictions[0].Tags)
	// Output: [B-PER O B-LOC]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
