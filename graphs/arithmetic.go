package graphs

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"
)

// blas returns a float32 tensor as one vector, without copying it.
func (t Tensor) blas() blas32.Vector {
	return blas32.Vector{N: len(t.Floats()), Data: t.Floats(), Inc: 1}
}

// Cosine returns that of the angle between two float32 tensors of one size.
func (t Tensor) Cosine(other Tensor) float64 {
	a, b := t.blas(), other.blas()
	return blas32.DDot(a, b) / math.Sqrt(blas32.DDot(a, a)*blas32.DDot(b, b))
}

// MoveToward moves a float32 tensor that share of the way to another. The k-th of several, at 1/k, keeps it their mean.
// An element that is the same in both stays exactly as it is.
func (t Tensor) MoveToward(other Tensor, share float32) {
	own := t.Floats()
	for i, element := range other.Floats()[:len(own)] {
		own[i] += share * (element - own[i])
	}
}

// AddChange adds to a float32 tensor a share of what has changed from one to another.
func (t Tensor) AddChange(from, to Tensor, share float32) {
	own, before := t.Floats(), from.Floats()
	for i, after := range to.Floats()[:len(own)] {
		if after != before[i] {
			own[i] += share * (after - before[i])
		}
	}
}
