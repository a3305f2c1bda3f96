package orttraining

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/graphs"
)

// roundingPrefix starts the names of what the conversion between the API's numbers and the
// state's lost: for each element a signed byte, in units of the last place.
const roundingPrefix = "rounding/"

func stateName(part int, slot graphs.Slot) string { return graphs.UpdateState[part] + "/" + slot.Name }

// Fetch makes the parameters' own tensors current.
func (t *Trainer) Fetch() error {
	_, err := t.fetch()
	return err
}

func (t *Trainer) fetch() (graphs.Tensors, error) {
	state := graphs.Tensors{}
	for _, slot := range t.artifacts.Slots {
		if err := t.readParameter(slot.Name, slot.Weight); err != nil {
			return nil, err
		}
		putInState(state, stateName(0, slot), slot.Weight, t.artifacts.Factors(slot)[0])
	}
	return state, nil
}

// State returns what [runtime.Trainer.State] does, and the rounding that makes Restore exact.
func (t *Trainer) State() (graphs.Tensors, error) {
	moments, err := t.moments()
	if err != nil {
		return nil, err
	}
	state, err := t.fetch()
	if err != nil {
		return nil, err
	}
	for _, slot := range t.artifacts.Slots {
		for i, moment := range moments[slot.Name] {
			if len(moment.Bytes) != len(slot.Weight.Bytes) {
				return nil, fmt.Errorf("the training API saved no moments of %s", slot.Name)
			}
			moment.Dims = slot.Weight.Dims
			putInState(state, stateName(1+i, slot), moment, t.artifacts.Factors(slot)[1+i])
		}
	}
	return state, nil
}

// moments go through a file, since the API has no call that reads them.
func (t *Trainer) moments() (moments map[string][2]graphs.Tensor, err error) {
	err = inScratch(func(dir string) error {
		path := filepath.Join(dir, checkpointFile)
		if err := t.saveCheckpoint(path); err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		if err == nil {
			moments = readMoments(content)
		}
		return err
	})
	return moments, err
}

// Restore takes up what the State of either engine gave after that many steps.
func (t *Trainer) Restore(state graphs.Tensors, steps int) error {
	restored, state := firstCheckpoint(t.artifacts), state.WithMoments(false)
	restored.steps, restored.moments = steps, map[string][2]graphs.Tensor{}
	for _, slot := range t.artifacts.Slots {
		var parts [3]graphs.Tensor
		for part, factor := range t.artifacts.Factors(slot) {
			name := stateName(part, slot)
			if len(state[name].Bytes) != len(slot.Weight.Bytes) {
				return fmt.Errorf("it has no %s of shape %v", name, slot.Weight.Dims)
			}
			// A weight with no rate stays in place only because it has no moments.
			parts[part] = graphs.Zeros(slot.Weight.Dims...)
			if part == 0 || slot.Rate > 0 {
				takeFromState(state, name, parts[part], factor)
			}
		}
		restored.trained[slot.Name], restored.moments[slot.Name] = parts[0], [2]graphs.Tensor(parts[1:])
	}
	return t.start(restored)
}

// putInState multiplies the tensor in place.
func putInState(state graphs.Tensors, name string, tensor graphs.Tensor, factor float32) {
	state[name] = tensor
	if factor == 1 {
		return
	}
	elements := tensor.Floats()
	rounding := make([]uint8, len(elements))
	for i, element := range elements {
		elements[i] = element * factor
		rounding[i] = uint8(math.Float32bits(element) - math.Float32bits(elements[i]/factor))
	}
	state[roundingPrefix+name] = graphs.Vector(rounding...)
}

func takeFromState(state graphs.Tensors, name string, into graphs.Tensor, factor float32) {
	elements, rounding := into.Floats(), graphs.View[int8](state[roundingPrefix+name].Bytes)
	for i, element := range graphs.View[float32](state[name].Bytes) {
		elements[i] = element / factor
		if i < len(rounding) {
			elements[i] = math.Float32frombits(math.Float32bits(elements[i]) + uint32(rounding[i]))
		}
	}
}
