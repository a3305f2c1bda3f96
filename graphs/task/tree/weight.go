package tree

import "math"

// weight is a sum of scores with its infinite terms counted apart, so that
// subtracting them gives no NaN and no large stand-in swallows the finite ones.
type weight struct {
	infinities int
	finite     float64
}

func weightOf(score float64) weight {
	switch {
	case math.Abs(score) <= math.MaxFloat64:
		return weight{finite: score}
	case score > 0:
		return weight{infinities: 1}
	}
	return weight{infinities: -1}
}

func (w weight) plus(other weight) weight {
	return weight{w.infinities + other.infinities, w.finite + other.finite}
}

func (w weight) minus(other weight) weight {
	return weight{w.infinities - other.infinities, w.finite - other.finite}
}

func (w weight) exceeds(other weight) bool {
	if w.infinities != other.infinities {
		return w.infinities > other.infinities
	}
	return w.finite > other.finite
}
