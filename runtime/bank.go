package runtime

import (
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/polyview/polyview/graphs"
)

const (
	floatBytes = 4
	alignment  = 256 // of a tensor on a device, in bytes
)

func aligned(bytes int) int { return (bytes + alignment - 1) / alignment * alignment }

// bank holds the optimizer's state for slots of one pace, end to end.
type bank struct {
	graphs.Pace
	slots   []graphs.Slot
	offsets []int // of each slot, in bytes
	size    int
	state   []region // as graphs.Training.State names them
}

// The weights come first in a bank's state, and the gradients last.
const weightPart = 0

func (b *bank) gradientPart() int { return len(b.state) - 1 }

// newBanks gives each slot on the host a bank of its own, since its weight stays where it is.
// On a device, where every operator costs a launch, all slots of a pace share one.
func newBanks(m memory, training graphs.Training) ([]*bank, error) {
	_, onHost := m.(*hostMemory)
	var banks []*bank
	for _, slot := range training.Slots {
		at := slices.IndexFunc(banks, func(b *bank) bool { return !onHost && b.Pace == slot.Pace })
		if at < 0 {
			at, banks = len(banks), append(banks, &bank{Pace: slot.Pace, state: make([]region, len(training.State))})
		}
		b := banks[at]
		offset := aligned(b.size)
		b.slots, b.offsets, b.size = append(b.slots, slot), append(b.offsets, offset), offset+len(slot.Weight.Bytes)
	}
	for _, b := range banks {
		for part := range b.state {
			var err error
			if onHost && part == weightPart {
				b.state[part], err = m.hold(b.slots[0].Weight.Bytes)
			} else {
				b.state[part], err = m.zeros(b.size)
			}
			if err != nil {
				return nil, err
			}
		}
		if err := b.moveWeights(deviceRegion.write); err != nil {
			return nil, err
		}
	}
	return banks, nil
}

// moveWeights copies between the slots' own tensors and a device. On the host they are one.
func (b *bank) moveWeights(move func(r deviceRegion, offset int, host []byte) error) error {
	weights, onDevice := b.state[weightPart].(deviceRegion)
	for i := 0; onDevice && i < len(b.slots); i++ {
		if err := move(weights, b.offsets[i], b.slots[i].Weight.Bytes); err != nil {
			return err
		}
	}
	return nil
}

// place adds the backward program's views of each weight and gradient.
func (b *bank) place(placed map[string]ort.Value) (err error) {
	for i, slot := range b.slots {
		placed[slot.Name], err = b.state[weightPart].view(b.offsets[i], graphs.Float32, slot.Weight.Dims...)
		if err != nil {
			return err
		}
		placed[slot.Gradient], err = b.state[b.gradientPart()].view(b.offsets[i], graphs.Float32, slot.GradientDims...)
		if err != nil {
			return err
		}
	}
	return nil
}

// block is a stretch of a bank that one run updates.
type block struct {
	graphs.Pace
	state []ort.Value
}

func blocksOf(banks []*bank, size int) (blocks []block, err error) {
	for _, b := range banks {
		for offset := 0; offset < b.size; offset += size {
			next := block{b.Pace, make([]ort.Value, len(b.state))}
			for part, whole := range b.state {
				if next.state[part], err = whole.view(offset, graphs.Float32, min(size, b.size-offset)/floatBytes); err != nil {
					return nil, err
				}
			}
			blocks = append(blocks, next)
		}
	}
	return blocks, nil
}
