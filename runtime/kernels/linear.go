package kernels

import "github.com/polyview/polyview/runtime/kernels/internal/loops"

// Dense layers and their gradients as int8 products. Sums are exact, and results float32.

// int8Linear is y = x · weightᵀ + bias.
func int8Linear(c *call) {
	x, weight, bias := c.in[0], c.in[1], c.in[2]
	y := newForward(c, x, bias)
	y.right.place(y.left.place(c.output(y.left.size() + y.right.size()).bytes()))
	c.parallel(y.right.panels(), func(panel int, s *scratch) { y.right.packRows(panel, rowsOf(weight), true, s) })
	y.forward(c, x)
}

// packedLinear is int8Linear for a weight that [Choice.Pack] has rounded.
func packedLinear(c *call) {
	x, weight, bias := c.in[0], c.in[1], c.in[2]
	y := newForward(c, x, bias)
	y.left.place(c.output(y.left.size()).bytes())
	y.right.place(weight.bytes())
	y.forward(c, x)
}

func newForward(c *call, x, bias tensor) *product {
	return &product{
		left: byRows(c.Set, left, x.rows, x.width), right: byRows(c.Set, right, bias.width, x.width),
		bias: bias.floats(), result: c.output(x.rows, bias.width).floats(),
	}
}

func (p *product) forward(c *call, x tensor) {
	c.parallel(parts(x.rows, c.Lanes), func(panel int, s *scratch) { p.left.packRows(panel, rowsOf(x), true, s) })
	c.parallel(p.tasks(), p.multiply)
}

// int8LinearGradient gives g · weight for x, gᵀ · x for the weight, and the sums of g's columns for the bias.
// Scales run across the axis that is summed, so g is packed both ways.
func int8LinearGradient(c *call) {
	g, x, weight := c.in[0], c.in[1], c.in[2]
	depth := roundUp(g.rows, loops.Block)
	forX := &product{left: byRows(c.Set, left, g.rows, g.width), right: byRows(c.Set, right, x.width, g.width)}
	forWeight := &product{
		left:  &packed{Set: c.Set, side: left, rows: g.width, depth: depth},
		right: &packed{Set: c.Set, side: right, rows: x.width, depth: depth},
	}
	forX.result = c.output(x.dims...).floats()
	forWeight.result = c.output(weight.dims...).floats()
	forBias := c.output(g.width).floats()
	forWeight.norms = c.output(forWeight.tasks()).floats()
	work := c.output(max(forX.left.size()+forX.right.size(), forWeight.left.size()+forWeight.right.size())).bytes()

	forWeight.right.place(forWeight.left.place(work))
	c.parallel(forWeight.left.strips()+forWeight.right.strips(), func(strip int, s *scratch) {
		if ofG := forWeight.left.strips(); strip < ofG {
			forWeight.left.packColumns(strip, g, forBias, s)
		} else {
			forWeight.right.packColumns(strip-ofG, x, nil, s)
		}
	})
	c.parallel(forWeight.tasks(), forWeight.multiply)

	forX.right.place(forX.left.place(work))
	c.parallel(forX.right.strips()+parts(g.rows, c.Lanes), func(task int, s *scratch) {
		if ofWeight := forX.right.strips(); task < ofWeight {
			forX.right.packColumns(task, weight, nil, s)
		} else {
			forX.left.packRows(task-ofWeight, rowsOf(g), false, s)
		}
	})
	c.parallel(forX.tasks(), forX.multiply)
}
