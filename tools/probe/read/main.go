// Read runs a model on sentences, given as JSON on standard input, and prints one part of
// its reading of each.
//
//	read MODEL logits|word_states
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"os"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/runtime"
)

func main() {
	if err := read(context.Background(), os.Args[1], network.Part(os.Args[2])); err != nil {
		log.Fatal(err)
	}
}

func read(ctx context.Context, name string, part network.Part) error {
	var sentences [][]string
	if err := json.NewDecoder(os.Stdin).Decode(&sentences); err != nil {
		return err
	}
	model, err := checkpoint.Open(ctx, name, nil)
	if err != nil {
		return err
	}
	target := encoder.Encoder{Config: model.Config}
	if part == network.Logits {
		target.Weights, err = model.TaggerWeights()
	} else if target.Weights, err = model.EncoderWeights(); err == nil {
		maps.Copy(target.Weights, task.Tagger.New(model.Config.Hidden, 1, 0))
	}
	if err != nil {
		return err
	}
	frozen, err := network.Network{Heads: task.Heads{task.Tagger}, Target: &target}.Freeze(ctx, runtime.Options{}, part)
	if err != nil {
		return err
	}
	examples, results := make([]network.Example, len(sentences)), make([][]float32, len(sentences))
	for i, words := range sentences {
		examples[i] = network.Example{Words: len(words), Pieces: model.Encode(words)}
	}
	err = frozen.Read(ctx, examples, func(i int, reading network.Reading) error {
		results[i] = reading[part]
		return nil
	})
	return errors.Join(err, frozen.Close(), json.NewEncoder(os.Stdout).Encode(results))
}
