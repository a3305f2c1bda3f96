package graphs

import "math"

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
	// Group gives a parameter's peak learning rate and its weight decay.
	Group func(parameter Value) (rate, decay float64)
}

// Training is a step of AdamW as two programs. The update is one of its own, so that it can
// run on blocks of any size, and not at all after a gradient that is not finite.
type Training struct {
	// Backward computes the loss, the clipping factor and each slot's gradient.
	Backward Program
	// Update takes equal stretches of UpdateState and the scalars of [Move.Scalars]. Its
	// outputs replace the first three of that state, and may share their memory.
	Update Program
	Slots  []Slot
}

// UpdateState names what the optimizer keeps of each weight. The moments are kept without
// their factors 1−β, which go into two scalars instead.
var UpdateState = [...]string{"weight", "first", "second", "gradient"}

// Slot is a parameter that is trained.
type Slot struct {
	// Name is the backward program's input, and Gradient its output.
	Name, Gradient string
	Weight         Tensor
	Pace
}

// Pace is a peak learning rate and a weight decay.
type Pace struct{ Rate, Decay float64 }

// Minimize compiles a training step on loss.
func (a AdamW) Minimize(loss Value, target Target) Training {
	gradients, clip := a.differentiate(loss)
	training := Training{Update: compileUpdate(target), Slots: a.slots(gradients)}
	outputs := []Output{{Name: LossOutput, Value: loss}}
	for i, slot := range training.Slots {
		outputs = append(outputs, Output{Name: slot.Gradient, Value: gradients[i].Value})
	}
	training.Backward = target.Compile(append(outputs, Output{Name: ClipOutput, Value: clip})...)
	return training
}

// differentiate returns the gradients, and the one factor that brings them all within their bounds.
func (a AdamW) differentiate(loss Value) (gradients []Gradient, clip Value) {
	gradients = Gradients(loss)
	var together, apart []*Gradient
	for i, gradient := range gradients {
		if a.Apart != nil && a.Apart(gradient.Parameter) {
			apart = append(apart, &gradients[i])
		} else {
			together = append(together, &gradients[i])
		}
	}
	if clip = a.clip(together); len(apart) == 0 {
		return gradients, clip
	}
	own := a.clip(apart)
	instead := own.Div(clip)
	for _, gradient := range apart {
		gradient.Value = gradient.Value.Mul(instead)
	}
	return gradients, clip.Add(notANumberUnlessFinite(own))
}

func (a AdamW) clip(gradients []*Gradient) Value {
	squares := Constant(Vector[float32](0))
	for _, gradient := range gradients {
		squares = squares.Add(gradient.Value.sumOfSquares())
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
		slot.Rate, slot.Decay = a.Group(parameter)
		slots = append(slots, slot)
	}
	return slots
}

// compileUpdate reads each input only on the way to the output that replaces it.
func compileUpdate(target Target) Program {
	block := func(part int) Value { return Input(UpdateState[part], Float32, Free("block")) }
	weight, first, second, gradient := block(0), block(1), block(2), block(3)
	clip, stepSize, epsilon, kept := ScalarInput("clip"), ScalarInput("step_size"), ScalarInput("epsilon"), ScalarInput("kept")

	g := gradient.Mul(clip)
	newFirst, newSecond := first.Scale(beta1).Add(g), second.Scale(beta2).Add(g.Mul(g))
	newWeight := weight.Mul(kept).Sub(newFirst.Div(newSecond.Sqrt().Add(epsilon)).Mul(stepSize))

	fused := kernel("AdamW", weight, first, second, gradient, clip, stepSize, epsilon, kept, Constant(Vector[float32](beta1, beta2)))
	var outputs []Output
	for part, value := range fused.replaces(newWeight, newFirst, newSecond) {
		outputs = append(outputs, Output{Name: "new_" + UpdateState[part], Value: value})
	}
	return target.Compile(outputs...)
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
	t, rate := float64(m.Step+1), pace.Rate*m.Schedule
	firstScale := (1 - beta1) / (1 - math.Pow(beta1, t))
	secondScale := math.Sqrt((1 - beta2) / (1 - math.Pow(beta2, t)))
	return Tensors{
		"clip":      Vector(m.Clip),
		"step_size": Vector(float32(rate * firstScale / secondScale)),
		"epsilon":   Vector(float32(adamEpsilon / secondScale)),
		"kept":      Vector(float32(1 - rate*pace.Decay)),
	}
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
