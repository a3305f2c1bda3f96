package graphs

import (
	"math"
	"slices"
)

const (
	beta1       = 0.9
	beta2       = 0.999
	adamEpsilon = 1e-6
)

// The outputs of [Training.Backward].
const (
	LossOutput = "loss"
	// ClipOutput is the factor that brings the gradients within their bound. It is not a
	// positive number if they are not finite.
	ClipOutput = "clip"
)

// AdamW is Adam with decoupled weight decay (Loshchilov and Hutter, 2019), after clipping.
type AdamW struct {
	// MaxNorm bounds the norm of all gradients together.
	MaxNorm float64
	// Apart, if set, picks parameters whose gradients have that bound to themselves, and don't count against the others'.
	Apart func(parameter Value) bool
	// Pairs keeps both moments of a weight in one word, on a target that has the operator for it.
	Pairs bool
	// Group gives a parameter's peak learning rate and its weight decay.
	Group func(parameter Value) (rate, decay float64)
}

// Training is a step of AdamW as two programs. The update is one of its own, so that it can
// run on blocks of any size, and not at all after a gradient that is not finite.
type Training struct {
	// Backward computes the loss and each slot's gradient, and unless it is for a GPU, the clipping factor.
	Backward Program
	// Update takes equal stretches of the State and the scalars of [Move.Scalars]. Its
	// outputs replace all of that state but the gradient, and may share their memory.
	Update Program
	// State is UpdateState or PairedState.
	State []string
	Slots []Slot

	optimizer AdamW
	target    Target
}

// UpdateState names what the optimizer keeps of each weight. The moments are kept without
// their factors 1−β, which go into two scalars instead.
var UpdateState = []string{"weight", "first", "second", "gradient"}

// Slot is a parameter that is trained.
type Slot struct {
	// Name is the backward program's input, and Gradient its output.
	Name, Gradient string
	Weight         Tensor
	// GradientDims may group the elements otherwise than the weight's do.
	GradientDims []int
	Pace
}

// Pace is a peak learning rate and a weight decay, and whether the gradient is clipped apart.
type Pace struct {
	Rate, Decay float64
	Apart       bool
}

// Minimize compiles a training step on loss.
func (a AdamW) Minimize(loss Value, target Target) Training {
	gradients := Gradients(loss)
	var clip []Output
	if target.GPU {
		leaveUnshaped(gradients)
	} else {
		clip = []Output{{Name: ClipOutput, Value: a.underOneClip(gradients)}}
	}
	training := Training{State: UpdateState, Slots: a.slots(gradients), optimizer: a, target: target}
	if a.Pairs && target.has(pairedKernel) {
		training.State = PairedState
	}
	training.Update = compileUpdate(training.State, target)
	outputs := []Output{{Name: LossOutput, Value: loss}}
	for i, slot := range training.Slots {
		outputs = append(outputs, Output{Name: slot.Gradient, Value: gradients[i].Value})
	}
	training.Backward = target.Compile(append(outputs, clip...)...)
	return training
}

// leaveUnshaped drops each gradient's last Reshape, which as an output would cost a copy.
func leaveUnshaped(gradients []Gradient) {
	for i, gradient := range gradients {
		if n := gradient.Value.node; n.op == "Reshape" && !slices.ContainsFunc(n.inputs[0].Shape(), Dim.isFree) {
			gradients[i].Value = n.inputs[0]
		}
	}
}

func (a AdamW) isApart(parameter Value) bool { return a.Apart != nil && a.Apart(parameter) }

// underOneClip returns one factor that brings all the gradients within their bounds. To that end it rescales those that are apart.
func (a AdamW) underOneClip(gradients []Gradient) Value {
	groups := map[bool][]Value{}
	for _, gradient := range gradients {
		apart := a.isApart(gradient.Parameter)
		groups[apart] = append(groups[apart], gradient.Value)
	}
	clip := a.clip(groups[false])
	if len(groups[true]) == 0 {
		return clip
	}
	own := a.clip(groups[true])
	instead := own.Div(clip)
	for i, gradient := range gradients {
		if a.isApart(gradient.Parameter) {
			gradients[i].Value = gradient.Value.Mul(instead)
		}
	}
	return clip.Add(notANumberUnlessFinite(own))
}

func (a AdamW) clip(gradients []Value) Value {
	squares := Constant(Vector[float32](0))
	for _, gradient := range gradients {
		squares = squares.Add(gradient.sumOfSquares())
	}
	// Not every release's Max passes a NaN on.
	return scalar(float32(a.MaxNorm)).Div(squares.Sqrt().AtLeast(a.MaxNorm)).Add(notANumberUnlessFinite(squares))
}

// notANumberUnlessFinite is otherwise zero.
func notANumberUnlessFinite(x Value) Value { return x.Sub(x) }

func (a AdamW) slots(gradients []Gradient) (slots []Slot) {
	for _, gradient := range gradients {
		parameter := gradient.Parameter
		slot := Slot{Name: parameter.Name(), Gradient: "gradient." + parameter.Name(), Weight: parameter.Tensor()}
		for _, dim := range gradient.Value.Shape() {
			slot.GradientDims = append(slot.GradientDims, dim.Size())
		}
		slot.Rate, slot.Decay = a.Group(parameter)
		slot.Apart = a.isApart(parameter)
		slots = append(slots, slot)
	}
	return slots
}

var updateScalars = [...]string{"clip", "step_size", "epsilon", "kept"}

func compileUpdate(parts []string, target Target) Program {
	var state, scalars []Value
	for _, part := range parts {
		state = append(state, Input(part, Float32, Free("block")))
	}
	for _, name := range updateScalars {
		scalars = append(scalars, ScalarInput(name))
	}
	var outputs []Output
	for part, value := range update(state, scalars) {
		outputs = append(outputs, Output{Name: "new_" + parts[part], Value: value})
	}
	return target.Compile(outputs...)
}

// update reads each part of the state only on the way to the value that replaces it.
func update(state, scalars []Value) []Value {
	operands := slices.Concat(state, scalars[:len(updateScalars)], []Value{Constant(Vector[float32](beta1, beta2))})
	if len(state) == len(PairedState) {
		return kernel(pairedKernel, operands...).shaped(state[:2]...)
	}
	weight, first, second, gradient := state[0], state[1], state[2], state[3]
	clip, stepSize, epsilon, kept := scalars[0], scalars[1], scalars[2], scalars[3]

	g := gradient.Mul(clip)
	newFirst, newSecond := first.Scale(beta1).Add(g), second.Scale(beta2).Add(g.Mul(g))
	newWeight := weight.Mul(kept).Sub(newFirst.Div(newSecond.Sqrt().Add(epsilon)).Mul(stepSize))
	return kernel("AdamW", operands...).replaces(newWeight, newFirst, newSecond)
}

// Move describes one step to the optimizer.
type Move struct {
	// Step counts from zero, and Schedule is its share of the peak rates.
	Step     int
	Schedule float64
	// Clip is the backward program's ClipOutput.
	Clip float32
}

// Scalars returns the update's other inputs, for weights of the given pace.
func (m Move) Scalars(pace Pace) Tensors {
	inputs := Tensors{}
	for i, number := range m.scalars(pace) {
		inputs[updateScalars[i]] = Vector(number)
	}
	return inputs
}

// scalars are in the order of updateScalars.
func (m Move) scalars(pace Pace) []float32 {
	t, rate := float64(m.Step+1), pace.Rate*m.Schedule
	firstScale := (1 - beta1) / (1 - math.Pow(beta1, t))
	secondScale := math.Sqrt((1 - beta2) / (1 - math.Pow(beta2, t)))
	return []float32{m.Clip, float32(rate * firstScale / secondScale), float32(adamEpsilon / secondScale), float32(1 - rate*pace.Decay)}
}

// Schedule raises the learning rate linearly for Warmup steps, then lowers it linearly so
// that it would reach zero just after the last step.
type Schedule struct {
	Warmup, Steps int
}

// At returns the share of the peak rate at a step, counted from zero. No step gets zero.
func (s Schedule) At(step int) float64 {
	if step < s.Warmup {
		return float64(step+1) / float64(s.Warmup)
	}
	return float64(s.Steps-step) / float64(s.Steps-s.Warmup)
}
