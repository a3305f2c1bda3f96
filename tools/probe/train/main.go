// Train runs the training loop on the case in a folder, for comparison with PyTorch.
//
// The folder holds a model, case.json, aggregator.safetensors and, for a parser, each sourceK.safetensors.
// Train adds the first
// step's graphs as backward.onnx and update.onnx, its loss and gradients as gradients.safetensors, and the
// weights after all steps as trained.safetensors. With -export it also writes the training API's files, each step's
// inputs as batches.json, and the default engine's losses as losses.json.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

type trainingCase struct {
	training.Run
	View      aggregation.View
	Sentences [][]string
	// Terms are those of the step whose gradients are written.
	Terms aggregation.Terms
}

var export = flag.Bool("export", false, "write the training API's files too")

func main() {
	flag.Parse()
	dir := flag.Arg(0)
	c, err := load(context.Background(), dir)
	if err == nil {
		err = c.writeGradients(context.Background(), dir)
	}
	if err == nil && *export {
		err = c.exportAndTrain(context.Background(), dir)
	} else if err == nil {
		err = c.Train(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
	maps.Copy(c.View.Weights, c.Network.Target.Weights)
	if err := checkpoint.WriteTensors(filepath.Join(dir, "trained.safetensors"), c.View.Weights); err != nil {
		log.Fatal(err)
	}
}

func load(ctx context.Context, dir string) (*trainingCase, error) {
	c := &trainingCase{}
	content, err := os.ReadFile(filepath.Join(dir, "case.json"))
	if err = errors.Join(err, json.Unmarshal(content, c)); err != nil {
		return nil, err
	}
	model, err := checkpoint.Open(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	for i, words := range c.Sentences {
		c.Examples[i].Words, c.Examples[i].Pieces = len(words), model.Encode(words)
	}
	c.Stages = []recipe.Stage{{Loss: recipe.Teaching(c.MultiView)}}
	c.Network = network.Network{Heads: task.Heads{model.Head}, Target: &encoder.Encoder{Config: model.Config}, Sources: &c.View}
	if c.Network.Target.Weights, err = model.TaggerWeights(); err != nil {
		return nil, err
	}
	for k := 0; model.Head == task.Parser && k < len(c.View.Sources); k++ {
		if c.View.Sources[k].Biaffine, err = checkpoint.ReadTensors(filepath.Join(dir, fmt.Sprintf("source%d.safetensors", k))); err != nil {
			return nil, err
		}
	}
	c.View.Weights, err = checkpoint.ReadTensors(filepath.Join(dir, "aggregator.safetensors"))
	return c, err
}

func (c *trainingCase) writeGradients(ctx context.Context, dir string) error {
	graph := training.NewGraph(c.Network, c.MultiView.Consensus)
	optimizer := graphs.AdamW{MaxNorm: 1, Group: func(graphs.Value) (float64, float64) { return 0, 0 }}
	step, standard := optimizer.Minimize(graph.Loss, c.Runtime.Target()), optimizer.Minimize(graph.Loss, graphs.Target{})
	session, err := runtime.Open(ctx, step.Backward, c.Runtime)
	if err != nil {
		return err
	}
	outputs, err := session.Run(graph.Feed(c.Examples, c.Steps[0].Examples, 0, c.Terms))
	if err = errors.Join(err, session.Close()); err != nil {
		return err
	}
	return errors.Join(
		checkpoint.WriteTensors(filepath.Join(dir, "gradients.safetensors"), outputs),
		os.WriteFile(filepath.Join(dir, "backward.onnx"), standard.Backward.ONNX, 0o644),
		os.WriteFile(filepath.Join(dir, "update.onnx"), standard.Update.ONNX, 0o644),
	)
}

func (c *trainingCase) exportAndTrain(ctx context.Context, dir string) error {
	if err := c.Export(dir); err != nil {
		return err
	}
	var losses []float64
	c.AfterStep = func(record training.Record) error {
		words := 0
		for _, index := range c.Steps[record.Step-1].Examples {
			words += c.Examples[index].Words
		}
		losses = append(losses, record.Loss*float64(words))
		return nil
	}
	if err := c.Train(ctx); err != nil {
		return err
	}
	return errors.Join(
		checkpoint.WriteJSON(filepath.Join(dir, "batches.json"), slices.Collect(c.ExportedInputs())),
		checkpoint.WriteJSON(filepath.Join(dir, "losses.json"), losses),
	)
}
