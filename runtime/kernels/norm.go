package kernels

import (
	"math"

	"github.com/polyview/polyview/graphs"
)

const normRows = 32 // of a task

// moments returns a row's mean, and the inverse of its deviation.
func moments(c *call, row []float32, epsilon float32) (mean, inverse float32) {
	width := float32(len(row))
	mean = c.Sum(row) / width
	return mean, 1 / float32(math.Sqrt(float64(c.Squares(row, mean)/width+epsilon)))
}

// addLayerNorm keeps each row's sum where its result will be.
func addLayerNorm(c *call) {
	a, b, gain, epsilon, bias := c.in[0], c.in[1], c.in[2].floats(), c.in[3].scalar(), c.in[4].floats()
	y := c.output(a.dims...)
	c.stretches(a.rows, normRows, func(first, end int) {
		for i := first; i < end; i++ {
			x := y.row(i)
			c.Add(x, a.row(i), b.row(i))
			mean, inverse := moments(c, x, epsilon)
			c.Normalize(x, x, gain, bias, mean, inverse)
		}
	})
}

func addLayerNormGradient(c *call) {
	a, b, gain, epsilon, g := c.in[0], c.in[1], c.in[2].floats(), c.in[3].scalar(), c.in[4]
	forX, forGain, forBias := c.output(a.dims...), c.output(a.width).floats(), c.output(a.width).floats()
	work := borrow(4 * parts(a.rows, normRows) * 2 * a.width)
	defer giveBack(work)
	shares := tensorOf(graphs.View[float32](work), parts(a.rows, normRows), 2*a.width) // each task's, of the gain's gradient and then the bias's
	width := float32(a.width)
	c.stretches(a.rows, normRows, func(first, end int) {
		share := shares.row(first / normRows)
		clear(share)
		for i := first; i < end; i++ {
			x := forX.row(i)
			c.Add(x, a.row(i), b.row(i))
			mean, inverse := moments(c, x, epsilon)
			level, slope := c.NormShares(share[:a.width], share[a.width:], x, g.row(i), gain, mean, inverse)
			c.NormGradient(x, x, g.row(i), gain, mean, inverse, level/width, slope/width)
		}
	})
	clear(forGain)
	clear(forBias)
	for task := range shares.rows {
		c.Add(forGain, forGain, shares.row(task))
		c.Add(forBias, forBias, shares.row(task)[a.width:])
	}
}
