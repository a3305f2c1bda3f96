// Masked computes the masked-word loss of the model in a folder, for comparison with PyTorch.
//
// It reads sentences as JSON, and prints the loss and the batch, whose pieces are rows of the table that it adds
// to the folder as table.safetensors. It saves the gradients in the place of the weights, as the model gradients/.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/network/masked"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

func main() {
	if err := probe(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func probe(ctx context.Context, dir string) error {
	var sentences [][]string
	model, err := checkpoint.Open(ctx, dir, nil)
	if err = errors.Join(err, json.NewDecoder(os.Stdin).Decode(&sentences)); err != nil {
		return err
	}
	text, err := masked.Read(model, sentences)
	if err != nil {
		return err
	}
	var batch []network.Example
	var all []int
	for i, window := range text.Windows {
		batch, all = append(batch, text.Hide(window, rand.New(rand.NewPCG(1, uint64(i))))), append(all, i)
	}

	graph, options := training.NewGraph(text.Network, ""), runtime.Options{}
	step := graphs.AdamW{MaxNorm: 1, Group: func(graphs.Value) (float64, float64) { return 0, 0 }}.Minimize(graph.Loss, options.Target())
	session, err := runtime.Open(ctx, step.Backward, options)
	if err != nil {
		return err
	}
	outputs, err := session.Run(graph.Feed(batch, all, 0, aggregation.Terms{}))
	weights := text.Network.Target.Weights
	err = errors.Join(err, session.Close(), os.Mkdir(filepath.Join(dir, "gradients"), 0o755),
		checkpoint.WriteTensors(filepath.Join(dir, "table.safetensors"), graphs.Tensors{"table": weights[encoder.PieceTable]}))
	if err != nil {
		return err
	}
	for _, weight := range text.Weights() {
		clear(weight.Floats())
	}
	for _, slot := range step.Slots {
		copy(weights[slot.Name].Floats(), outputs[slot.Gradient].Floats())
	}
	return errors.Join(
		model.Save(filepath.Join(dir, "gradients"), task.MaskedWords, text.Weights(), nil, nil),
		json.NewEncoder(os.Stdout).Encode(map[string]any{"loss": outputs[graphs.LossOutput].Floats()[0], "batch": batch}),
	)
}
