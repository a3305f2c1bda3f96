package kernels

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
)

// shortRow is the share of the rows' root mean square length below which a row may be left out. A row of length l below
// the bound τ adds the variance l·(τ − l) ≤ τ²/4. All together they add at most shortRow²/4 times the sum of the rows'
// squares, which is about the variance that the choice of a batch gives the gradient anyway.
const shortRow = 0.5

// thinning has the rows of a gradient that are worth multiplying. Most pieces of a batch are soon labelled
// right, and then have next to none. A short row is kept with a chance in proportion to its length, and is
// divided by that chance. So the products keep their expected values.
type thinning struct {
	rows    []int
	factors []float32
}

// thin keeps every row of a gradient that is zero or not finite.
func thin(c *call, g tensor) (t thinning) {
	squares := make([]float32, g.rows)
	c.stretches(g.rows, normRows, func(first, end int) {
		for i := first; i < end; i++ {
			squares[i] = c.Squares(g.row(i), 0)
		}
	})
	bound := shortRow * shortRow * c.Sum(squares) / float32(g.rows)
	// The chances add up until they make a row. That needs no random numbers, since a batch's order is random already.
	due := 0.5
	for i, square := range squares {
		chance := 1.0
		if square < bound && bound <= math.MaxFloat32 {
			chance = math.Sqrt(float64(square / bound))
		}
		if due += chance; due >= 1 {
			t.rows, t.factors, due = append(t.rows, i), append(t.factors, float32(1/chance)), due-1
		}
	}
	return t
}

// gather copies the kept rows of a gradient and of its layer's input to the memory, and returns them.
func (t thinning) gather(c *call, g tensor, x rowSource, width int, memory []float32) (ofG, ofX tensor) {
	ofG, ofX = tensorOf(memory, len(t.rows), g.width), tensorOf(memory[len(t.rows)*g.width:], len(t.rows), width)
	c.stretches(len(t.rows), normRows, func(first, end int) {
		for i := first; i < end; i++ {
			copy(ofX.row(i), x(t.rows[i], ofX.row(i)))
			copy(ofG.row(i), g.row(t.rows[i]))
			if t.factors[i] != 1 {
				blas32.Scal(t.factors[i], blas32.Vector{N: g.width, Inc: 1, Data: ofG.row(i)})
			}
		}
	})
	return ofG, ofX
}

// spread has each kept row's result written to its place among all, and clears the others.
func (t thinning) spread(c *call, ofAll tensor, write func(kept, row int)) {
	c.stretches(ofAll.rows, normRows, func(first, end int) {
		for row := first; row < end; row++ {
			if i, isKept := slices.BinarySearch(t.rows, row); isKept {
				write(i, row)
			} else {
				clear(ofAll.row(row))
			}
		}
	})
}
