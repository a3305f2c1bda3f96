package graphs

import (
	"maps"
	"math"
	"strings"
)

// PairedState is UpdateState with both moments in one word, as bfloat16. That is exact enough beside int8 products.
var PairedState = []string{"weight", "moments", "gradient"}

const pairedKernel = "PairedAdamW"

// The first moment is the upper half of a pair.
const halfBits, upperHalf = 16, 0xffff0000

// PairMoments returns the words of PairedState.
func PairMoments(first, second []float32) []float32 {
	const nearest = 1 << (halfBits - 1)
	pairs := make([]float32, min(len(first), len(second)))
	for i := range pairs {
		pairs[i] = math.Float32frombits((math.Float32bits(first[i])+nearest)&upperHalf | (math.Float32bits(second[i])+nearest)>>halfBits)
	}
	return pairs
}

func splitMoments(pairs []float32) (first, second []float32) {
	first, second = make([]float32, len(pairs)), make([]float32, len(pairs))
	for i, pair := range pairs {
		bits := math.Float32bits(pair)
		first[i], second[i] = math.Float32frombits(bits&upperHalf), math.Float32frombits(bits<<halfBits)
	}
	return first, second
}

// WithMoments returns a trainer's state, whose names are PART/WEIGHT, with its moments paired or apart.
// So a run can go on in another precision, or on another device.
func (t Tensors) WithMoments(paired bool) Tensors {
	first, second, both := UpdateState[1]+"/", UpdateState[2]+"/", PairedState[1]+"/"
	state := maps.Clone(t)
	for name, tensor := range t {
		if weight, found := strings.CutPrefix(name, first); found && paired {
			state[both+weight] = Vector(PairMoments(View[float32](tensor.Bytes), View[float32](t[second+weight].Bytes))...)
		} else if weight, found := strings.CutPrefix(name, both); found && !paired {
			ofFirst, ofSecond := splitMoments(View[float32](tensor.Bytes))
			state[first+weight], state[second+weight] = Vector(ofFirst...), Vector(ofSecond...)
		}
	}
	return state
}
