package runtime

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
)

// contactConfig has heads as wide as a real model's, so that it meets the same kernels.
var contactConfig = encoder.Config{
	ModelType: "bert", Vocabulary: 32, Hidden: 128, Layers: 2, Heads: 2, Intermediate: 256, PositionRows: 32,
	TokenTypes: 1, Epsilon: 1e-12, HiddenDropout: 0.1, AttentionDropout: 0.1,
}

// contactTrials may differ from the CPU's float32 by a share of their norm. Float16 and TensorFloat-32 keep three digits.
var contactTrials = []struct {
	name      string
	run       func(context.Context, encoder.Encoder, Options) ([][]float32, error)
	precision graphs.Precision
	allowed   float64
}{
	{"a forward pass in float32", tryForward, graphs.FP32, 1e-3},
	{"a forward pass in float16", tryForward, graphs.FP16, 2e-2},
	{"a training step", tryTraining, graphs.TF32, 2e-2},
}

// firstContact runs a tiny model with the options and on the CPU, and compares them.
// A provider starts even on a GPU that it has no code for, or with libraries that don't fit it.
func firstContact(ctx context.Context, options Options) error {
	for _, trial := range contactTrials {
		want, err := trial.run(ctx, contactModel(graphs.FP32), Options{Threads: 1, Standard: true})
		if err != nil {
			return err
		}
		options.TensorFloat = trial.precision == graphs.TF32
		got, err := trial.run(ctx, contactModel(trial.precision), options)
		if err != nil {
			return fmt.Errorf("%s failed: %w", trial.name, err)
		}
		for i := range want {
			if distance := relativeDistance(got[i], want[i]); !(distance <= trial.allowed) {
				return fmt.Errorf("%s differs from the CPU's by %.1f%%", trial.name, 100*distance)
			}
		}
	}
	return nil
}

func contactModel(precision graphs.Precision) encoder.Encoder {
	random, shapes, weights := rand.New(rand.NewPCG(1, 1)), contactConfig.Shapes(), graphs.Tensors{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		deviation := 0.08 // enough that attention is far from even
		if len(shapes[name]) == 1 {
			deviation = 1
		}
		weights[name] = graphs.Normal(random, deviation, shapes[name]...)
	}
	return encoder.Encoder{Config: contactConfig, Weights: weights, Precision: precision}
}

// contactBatch has windows of unlike lengths, of which two share a row of the grid.
func contactBatch() graphs.Tensors {
	var sentences []subword.Sentence
	for _, length := range []int32{5, 19, 11} {
		var window subword.Window
		for i := range length {
			window.Pieces, window.Firsts = append(window.Pieces, (length+7*i)%32), append(window.Firsts, i)
		}
		sentences = append(sentences, subword.Sentence{window})
	}
	return contactConfig.Feed(subword.NewBatch(sentences))
}

func tryForward(ctx context.Context, model encoder.Encoder, options Options) ([][]float32, error) {
	model.Frozen = model.Config.Layers
	session, err := Open(ctx, options.Target().Compile(graphs.Output{Name: "states", Value: model.Forward().Words}), options)
	if err != nil {
		return nil, err
	}
	outputs, err := session.Run(contactBatch())
	return [][]float32{graphs.View[float32](outputs["states"].Bytes)}, errors.Join(err, session.Close())
}

// tryTraining returns what a step takes off the loss, and the optimizer's mean of each weight's gradients.
func tryTraining(ctx context.Context, model encoder.Encoder, options Options) (_ [][]float32, err error) {
	model.Dropout = graphs.NewDropout(1, model.Config.Hidden)
	states := model.Forward().Words
	optimizer := graphs.AdamW{MaxNorm: 100, Group: func(graphs.Value) (rate, decay float64) { return 1e-3, 0.01 }}
	trainer, err := OpenTrainer(ctx, optimizer.Minimize(states.Mul(states).Sum(), options.Target()), options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, trainer.Close()) }()
	inputs := contactBatch()
	model.Dropout.Feed(inputs, 0)
	before, firstErr := trainer.Step(inputs, 0, 1)
	after, secondErr := trainer.Step(inputs, 1, 1)
	state, err := trainer.State()
	var gradients []float32
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if strings.HasPrefix(name, "first/") {
			gradients = append(gradients, state[name].Floats()...)
		}
	}
	return [][]float32{{float32(before - after)}, gradients}, errors.Join(firstErr, secondErr, err)
}

func relativeDistance(got, want []float32) float64 {
	var difference, norm float64
	for i := range want {
		difference, norm = math.Hypot(difference, float64(got[i]-want[i])), math.Hypot(norm, float64(want[i]))
	}
	return difference / norm
}
