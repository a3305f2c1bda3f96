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
	// Group gives a parameter's peak learning rate and its weight decay.
	Group func(parameter Value) (rate, decay float64)
}

// Training is a step of AdamW as two programs. The update is one of its own because it is
// a dozen cheap passes over all weights: run on blocks that fit a core's cache, it takes
// far less time than on whole matrices.
type Training struct {
	// Backward computes the loss, and writes the gradients into the slots.
	Backward Program
	// Update is run on any stretch of a slot, with the tensors of [Slot.Block].
	Update Program
	Slots  []Slot
}

// Slot is a parameter with all that the optimizer keeps for it.
type Slot struct {
	Name             string
	Weight, Gradient []float32
	// The moments are kept without their factors 1−β, which go into two scalars instead.
	First, Second []float32
	Rate, Decay   float64
}

// Minimize compiles a training step on loss. The step changes the parameters in place.
func (a AdamW) Minimize(loss Value) Training {
	training := Training{Update: compileUpdate()}
	outputs := []Output{{Name: LossOutput, Value: loss}}
	squares := Constant(Vector[float32](0))
	for _, gradient := range Gradients(loss) {
		parameter := gradient.Parameter
		fresh := func() Tensor { return Zeros(parameter.Tensor().Dims...) }
		into := fresh()
		slot := Slot{
			Name: parameter.Name(), Weight: parameter.Tensor().Floats(), Gradient: into.Floats(),
			First: fresh().Floats(), Second: fresh().Floats(),
		}
		slot.Rate, slot.Decay = a.Group(parameter)
		training.Slots = append(training.Slots, slot)
		outputs = append(outputs, Output{Name: "gradient." + slot.Name, Value: gradient.Value, Into: into})
		squares = squares.Add(operator("ReduceSumSquare", nil, gradient.Value).with("keepdims", 0))
	}
	clip := scalar(float32(a.MaxNorm)).Div(squares.Sqrt().AtLeast(a.MaxNorm))
	training.Backward = Compile(append(outputs, Output{Name: ClipOutput, Value: clip})...)
	return training
}

// compileUpdate reads each input only on the way to the output that replaces it, so the two may share memory.
func compileUpdate() Program {
	block := func(name string) Value { return Input(name, Float32, Free("block")) }
	g := block("gradient").Mul(ScalarInput("clip"))
	first := block("first").Scale(beta1).Add(g)
	second := block("second").Scale(beta2).Add(g.Mul(g))
	move := first.Div(second.Sqrt().Add(ScalarInput("epsilon"))).Mul(ScalarInput("step_size"))
	weight := block("weight").Mul(ScalarInput("kept")).Sub(move)
	return Compile(Output{Name: "new_first", Value: first}, Output{Name: "new_second", Value: second}, Output{Name: "new_weight", Value: weight})
}

// Move describes one step to the optimizer.
type Move struct {
	// Step counts from zero, and Schedule is its share of the peak rates.
	Step     int
	Schedule float64
	// Clip is the backward program's ClipOutput.
	Clip float32
}

// Block returns the inputs of the update for the slot's elements from start up to end,
// and the tensors that its outputs go into.
func (s Slot) Block(start, end int, move Move) (inputs, outputs Tensors) {
	t, rate := float64(move.Step+1), s.Rate*move.Schedule
	firstScale := (1 - beta1) / (1 - math.Pow(beta1, t))
	secondScale := math.Sqrt((1 - beta2) / (1 - math.Pow(beta2, t)))
	weight, first, second := Vector(s.Weight[start:end]...), Vector(s.First[start:end]...), Vector(s.Second[start:end]...)
	return Tensors{
		"weight": weight, "first": first, "second": second, "gradient": Vector(s.Gradient[start:end]...),
		"clip":      Vector(move.Clip),
		"step_size": Vector(float32(rate * firstScale / secondScale)),
		"epsilon":   Vector(float32(adamEpsilon / secondScale)),
		"kept":      Vector(float32(1 - rate*s.Decay)),
	}, Tensors{"new_weight": weight, "new_first": first, "new_second": second}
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
