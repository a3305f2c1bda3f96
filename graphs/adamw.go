package graphs

import "math"

const (
	beta1       = 0.9
	beta2       = 0.999
	adamEpsilon = 1e-6

	stepSizeInput = "adamw.step_size"
	epsilonInput  = "adamw.epsilon"
	scheduleInput = "adamw.schedule"
)

// AdamW is Adam with decoupled weight decay (Loshchilov and Hutter, 2019), after clipping.
type AdamW struct {
	// MaxNorm bounds the norm of all gradients together.
	MaxNorm float64
	// Group gives a parameter's peak learning rate and its weight decay.
	Group func(parameter Value) (rate, decay float64)
}

// Minimize returns the outputs of one training step on loss. They overwrite the parameters
// and the optimizer's moments in place.
func (a AdamW) Minimize(loss Value) []Output {
	gradients := Gradients(loss)
	// Every update waits for this factor, and the factor for the loss and all gradients,
	// so no weight is overwritten while an operator still has to read it.
	clip := a.clipFactor(gradients).Add(loss.Scale(0))
	stepSize, epsilon, schedule := ScalarInput(stepSizeInput), ScalarInput(epsilonInput), ScalarInput(scheduleInput)

	var updates []Output
	for _, gradient := range gradients {
		weight, g := gradient.Parameter, gradient.Value.Mul(clip)
		rate, decay := a.Group(weight)
		// The moments are kept without their factors 1−β, which Feed moves into two
		// scalars. That saves two passes over all weights.
		first := resident("adamw.first."+weight.Name(), Zeros(weight.Tensor().Dims...))
		second := resident("adamw.second."+weight.Name(), Zeros(weight.Tensor().Dims...))
		newFirst := first.Scale(beta1).Add(g)
		newSecond := second.Scale(beta2).Add(g.Mul(g))
		move := newFirst.Div(newSecond.Sqrt().Add(epsilon)).Mul(stepSize.Scale(rate))
		decayed := weight
		if decay != 0 {
			decayed = weight.Mul(schedule.Scale(rate * decay).Complement())
		}
		updates = append(updates, overwrite(first, newFirst), overwrite(second, newSecond), overwrite(weight, decayed.Sub(move)))
	}
	return updates
}

// Feed adds the inputs of a step, counted from zero, that runs at the given share of the peak rates.
func (AdamW) Feed(inputs Tensors, step int, schedule float64) {
	t := float64(step + 1)
	firstScale := (1 - beta1) / (1 - math.Pow(beta1, t))
	secondScale := math.Sqrt((1 - beta2) / (1 - math.Pow(beta2, t)))
	inputs[stepSizeInput] = Vector(float32(schedule * firstScale / secondScale))
	inputs[epsilonInput] = Vector(float32(adamEpsilon / secondScale))
	inputs[scheduleInput] = Vector(float32(schedule))
}

func (a AdamW) clipFactor(gradients []Gradient) Value {
	squares := Constant(Vector[float32](0))
	for _, gradient := range gradients {
		squares = squares.Add(operator("ReduceSumSquare", nil, gradient.Value).with("keepdims", 0))
	}
	return scalar(float32(a.MaxNorm)).Div(squares.Sqrt().AtLeast(a.MaxNorm))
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
