package graphs

import (
	"slices"
	"strconv"
)

// Banked is the optimizer for a GPU, which keeps the slots of one pace end to end in a bank.
// So a step takes a dozen launches for each bank, and not for each slot.
type Banked struct {
	// Clip reads the gradient of every bank, and gives ClipOutput: a factor for each.
	Clip Program
	// Update reads all their state and [BankScalars], and replaces it as [Training.Update] does.
	Update Program
}

const bankScalars = "scalars"

// BankState names a part of UpdateState for one bank, as an input and as the output that replaces it.
func BankState(bank, part int) (input, output string) {
	input = UpdateState[part] + "." + strconv.Itoa(bank)
	return input, "new_" + input
}

// Banked compiles the optimizer for banks of those paces.
func (t Training) Banked(paces []Pace) Banked {
	scalars := Input(bankScalars, Float32, Fixed(len(paces)*len(updateScalars))).split(len(paces) * len(updateScalars))
	gradients := map[bool][]Value{}
	var outputs []Output
	for bank, pace := range paces {
		state := make([]Value, len(UpdateState))
		for part := range state {
			input, _ := BankState(bank, part)
			state[part] = Input(input, Float32, Free("bank."+strconv.Itoa(bank)))
		}
		for part, value := range update(state, scalars[bank*len(updateScalars):]) {
			_, output := BankState(bank, part)
			outputs = append(outputs, Output{Name: output, Value: value})
		}
		gradients[pace.Apart] = append(gradients[pace.Apart], state[len(state)-1])
	}
	ofGroups, clips := map[bool]Value{}, make([]Value, len(paces))
	for bank, pace := range paces {
		if !ofGroups[pace.Apart].exists() {
			ofGroups[pace.Apart] = t.optimizer.clip(gradients[pace.Apart])
		}
		clips[bank] = ofGroups[pace.Apart]
	}
	return Banked{Clip: t.target.Compile(Output{Name: ClipOutput, Value: join(clips)}), Update: t.target.Compile(outputs...)}
}

// BankScalars returns the other input of [Banked.Update], given the result of Clip.
func BankScalars(move Move, paces []Pace, clips []float32) Tensors {
	var all []float32
	for bank, pace := range paces {
		move.Clip = clips[bank]
		all = slices.Concat(all, move.scalars(pace))
	}
	return Tensors{bankScalars: Vector(all...)}
}
