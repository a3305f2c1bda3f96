package graphs

import (
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs/wire"
)

// ScheduleInput is the step's share of the peak rates. A training model has it if any weight decays.
const ScheduleInput = "schedule"

// The names by which the training API knows the inputs and outputs that are its own business.
const (
	resetInput        = "lazy_reset_grad"
	bufferSuffix      = "_grad.accumulation.buffer"
	accumulatedSuffix = "_grad.accumulation.out"
)

// Artifacts is a step of AdamW as ONNX Runtime's training API takes it.
//
// That API's optimizer has one rate and one decay for all weights. So a weight with k times
// that rate is stored divided by k, and the training model multiplies it back: Adam's step
// doesn't depend on the weight, and thus counts k times. The training model also clips the
// gradients and decays the weights, so each of its runs needs one step of the optimizer.
type Artifacts struct {
	// Training has only the inputs and outputs that the API's caller sees: it returns
	// LossOutput and ClipOutput. Its resident tensors are the first checkpoint.
	Training  Program
	Optimizer []byte
	// Rate is the optimizer's peak learning rate.
	Rate  float64
	Slots []Slot
}

// Artifacts compiles a training step on loss. The only operators that aren't standard are the API's own two.
func (a AdamW) Artifacts(loss Value) Artifacts {
	gradients := Gradients(loss)
	artifacts := Artifacts{Slots: a.slots(gradients), Optimizer: optimizerModel()}
	artifacts.Rate = mainRate(artifacts.Slots)

	clip := a.underOneClip(gradients).Add(notANumberUnlessFinite(loss))
	// Through clip, the decay waits for every operator that reads a weight.
	decayShare := ScalarInput(ScheduleInput).Mul(clip.binary("Greater", scalar[float32](0)).typed(Bool).Float())

	target, reset := Target{standard: true, substitutes: map[*node]Value{}}, Input(resetInput, Bool, one)
	outputs := []Output{{Name: LossOutput, Value: loss}, {Name: ClipOutput, Value: clip}}
	for i, slot := range artifacts.Slots {
		stored, gradient := gradients[i].Parameter, gradients[i].Value.Mul(clip)
		if scale := artifacts.Factors(slot)[0]; scale != 1 {
			stored = Parameter(slot.Name, slot.Weight.divided(scale))
			target.substitutes[gradients[i].Parameter.node] = stored.Mul(scalar(scale))
		}
		if slot.Rate == 0 {
			gradient = gradient.Scale(0)
		}
		buffer := Input(slot.Name+bufferSuffix, Float32, stored.Shape()...)
		outputs = append(outputs, Output{Name: slot.Name + accumulatedSuffix, Value: accumulate(buffer, gradient, reset)})
		if lost := slot.Rate * slot.Decay; lost > 0 {
			decayed := accumulate(stored, stored.Mul(decayShare.Scale(-lost)))
			outputs = append(outputs, Output{Name: slot.Name + ".decay" + accumulatedSuffix, Value: decayed})
		}
	}

	program := target.Compile(outputs...)
	program.Outputs = program.Outputs[:2]
	program.Inputs = slices.DeleteFunc(program.Inputs, func(name string) bool { return name == resetInput || strings.HasSuffix(name, bufferSuffix) })
	artifacts.Training = program
	return artifacts
}

// Factors turn a slot's weight and moments, as the API keeps them, into those of UpdateState.
func (a Artifacts) Factors(slot Slot) [3]float32 {
	factors := [3]float32{1, 1 / (1 - beta1), 1 / (1 - beta2)}
	if slot.Rate > 0 {
		factors[0] = float32(slot.Rate / a.Rate)
	}
	return factors
}

// mainRate is the rate of the most weights, which are then stored as they are.
func mainRate(slots []Slot) (rate float64) {
	sizes := map[float64]int{}
	for _, slot := range slots {
		if slot.Rate > 0 {
			sizes[slot.Rate] += len(slot.Weight.Bytes)
		}
		if sizes[slot.Rate] > sizes[rate] {
			rate = slot.Rate
		}
	}
	return rate
}

func (t Tensor) divided(by float32) Tensor {
	quotient := t.Clone()
	elements := quotient.Floats()
	for i := range elements {
		elements[i] /= by
	}
	return quotient
}

// accumulate adds its second input into the memory of its first, or overwrites that if a third says so.
func accumulate(inputs ...Value) Value {
	return runtimeOperator("InPlaceAccumulatorV2", Shape{one}, inputs...).typed(Bool)
}

// optimizerModel has the inputs that the API demands, in its order.
func optimizerModel() []byte {
	const pyTorchMode = 0 // ε is added after the bias correction, as in compileUpdate
	inputs := []string{"learning_rate", "step", "params", "gradients", "first_order_moments", "second_order_moments"}
	update := wire.Node("AdamWOptimizer", inputs, []string{"updated"}, map[string]any{
		"alpha": float32(beta1), "beta": float32(beta2), "epsilon": float32(adamEpsilon),
		"weight_decay": float32(0), "correct_bias": 1, "adam_mode": pyTorchMode,
	})
	update.Text(wire.NodeDomain, runtimeDomain)

	var graph wire.Message
	graph.Text(wire.GraphName, "polyview")
	graph.Nest(wire.GraphNode, update)
	graph.Nest(wire.GraphInput, wire.Info(inputs[0], int(Float32), []any{1}))
	graph.Nest(wire.GraphInput, wire.Info(inputs[1], int(Int64), []any{1}))
	for _, sequence := range inputs[2:] {
		graph.Nest(wire.GraphInput, wire.SequenceInfo(sequence, int(Float32)))
	}
	graph.Nest(wire.GraphOutput, wire.Info("updated", int(Bool), []any{1}))
	model := wire.Model(map[string]int{"": opset, runtimeDomain: 1})
	model.Nest(wire.ModelGraph, graph)
	return model
}
