package kernels

import "math"

const normRows = 32 // of a task

// moments returns a row's mean, and the inverse of its deviation.
func moments(c *call, row []float32, epsilon float32) (mean, inverse float32) {
	width := float32(len(row))
	mean = c.Sum(row) / width
	return mean, 1 / float32(math.Sqrt(float64(c.Squares(row, mean)/width+epsilon)))
}

func layerNorm(c *call) {
	x, gain, epsilon, bias := c.in[0], c.in[1].floats(), c.in[2].scalar(), c.in[3].floats()
	y := c.output(x.dims...)
	c.stretches(x.rows, normRows, func(first, end int) {
		for i := first; i < end; i++ {
			mean, inverse := moments(c, x.row(i), epsilon)
			c.Normalize(y.row(i), x.row(i), gain, bias, mean, inverse)
		}
	})
}

func layerNormGradient(c *call) {
	x, gain, epsilon, g := c.in[0], c.in[1].floats(), c.in[2].scalar(), c.in[3]
	forX, forGain, forBias := c.output(x.dims...), c.output(x.width).floats(), c.output(x.width).floats()
	shares := c.output(parts(x.rows, normRows), 2*x.width) // each task's, of the gain's gradient and then the bias's
	width := float32(x.width)
	c.stretches(x.rows, normRows, func(first, end int) {
		share := shares.row(first / normRows)
		clear(share)
		for i := first; i < end; i++ {
			mean, inverse := moments(c, x.row(i), epsilon)
			level, slope := c.NormShares(share[:x.width], share[x.width:], x.row(i), g.row(i), gain, mean, inverse)
			c.NormGradient(forX.row(i), x.row(i), g.row(i), gain, mean, inverse, level/width, slope/width)
		}
	})
	clear(forGain)
	clear(forBias)
	for task := range shares.rows {
		c.Add(forGain, forGain, shares.row(task))
		c.Add(forBias, forBias, shares.row(task)[x.width:])
	}
}
