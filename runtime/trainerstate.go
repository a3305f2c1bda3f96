package runtime

import (
	"fmt"
	"slices"

	"github.com/polyview/polyview/graphs"
)

// State returns each trained weight and its moments, as weight/NAME and either first/NAME and second/NAME, or moments/NAME.
// On the CPU they are the trainer's own memory, which the next step changes.
func (t *Trainer) State() (graphs.Tensors, error) {
	state := graphs.Tensors{}
	err := t.visitState(func(name string, weight graphs.Tensor, r region, offset int) (err error) {
		weight.Bytes, err = r.content(offset, len(weight.Bytes))
		state[name] = weight
		return err
	})
	return state, err
}

// Restore copies in what State gave, in a trainer of the same graph on any device.
// It has no use for the count of finished steps, since Step is told it.
func (t *Trainer) Restore(state graphs.Tensors, _ int) error {
	state = state.WithMoments(slices.Equal(t.parts, graphs.PairedState))
	return t.visitState(func(name string, weight graphs.Tensor, r region, offset int) error {
		if len(state[name].Bytes) != len(weight.Bytes) {
			return fmt.Errorf("it has no %s of shape %v", name, weight.Dims)
		}
		return r.write(offset, state[name].Bytes)
	})
}

func (t *Trainer) visitState(visit func(name string, weight graphs.Tensor, r region, offset int) error) error {
	for _, b := range t.banks {
		for i, slot := range b.slots {
			for part, r := range b.state[:b.gradientPart()] {
				if err := visit(t.parts[part]+"/"+slot.Name, slot.Weight, r, b.offsets[i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
