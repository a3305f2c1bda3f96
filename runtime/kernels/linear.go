package kernels

import (
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// Dense layers and their gradients as int8 products. Sums are exact, and results float32.

// linear is y = x · weightᵀ + bias, for x and then the weight and bias of each layer that reads it.
type linear struct {
	packed bool // whether [Choice.Pack] has rounded the weights
	gelu   bool // whether x passes through GELU first
}

// input gives the rows that the layers read.
func (l linear) input(c *call) rowSource {
	x := c.in[0]
	if !l.gelu {
		return rowsOf(x)
	}
	return func(row int, buffer []float32) []float32 {
		c.Gelu(buffer[:x.width], x.row(row))
		return buffer[:x.width]
	}
}

func (l linear) run(c *call) {
	x, layers := c.in[0], c.in[1:]
	rounded := byRows(c.Set, left, x.rows, x.width)
	var products []*product
	weightSize := 0
	for layer := range slices.Chunk(layers, 2) {
		bias := layer[1]
		p := &product{left: rounded, right: byRows(c.Set, right, bias.width, x.width), bias: bias.floats()}
		p.result = c.output(x.rows, bias.width).floats()
		products = append(products, p)
		if !l.packed {
			weightSize = max(weightSize, p.right.size())
		}
	}
	work := borrow(rounded.size() + weightSize)
	defer giveBack(work)
	forWeight := rounded.place(work)

	c.parallel(parts(x.rows, c.Lanes), func(panel int, s *scratch) { rounded.packRows(panel, l.input(c), true, s) })
	for i, p := range products {
		if weight := layers[2*i]; l.packed {
			p.right.place(weight.bytes())
		} else {
			p.right.place(forWeight)
			c.parallel(p.right.panels(), func(panel int, s *scratch) { p.right.packRows(panel, rowsOf(weight), true, s) })
		}
		c.parallel(p.tasks(), p.multiply)
	}
}

// gradient gives g · weight for x, gᵀ · x for the weight, and the sums of g's columns for the bias, all from the
// rows that thinning keeps. Scales run across the axis that is summed, so g is packed both ways.
// With gelu, the first goes on back through the GELU.
func (l linear) gradient(c *call) {
	x, weight, g := c.in[0], c.in[1], c.in[2]
	kept := thin(c, g)
	rows, depth := len(kept.rows), roundUp(len(kept.rows), loops.Block)
	forX := &product{left: byRows(c.Set, left, rows, g.width), right: byRows(c.Set, right, x.width, g.width)}
	forWeight := &product{
		left:  &packed{Set: c.Set, side: left, rows: g.width, depth: depth},
		right: &packed{Set: c.Set, side: right, rows: x.width, depth: depth},
	}
	forAllX := c.output(x.dims...)
	forWeight.result = c.output(weight.dims...).floats()
	forBias := c.output(g.width).floats()
	forWeight.norms = c.output(forWeight.tasks()).floats()
	operands := max(forX.left.size()+forX.right.size(), forWeight.left.size()+forWeight.right.size())
	work := borrow(operands + 4*rows*(g.width+x.width))
	defer giveBack(work)
	g, x = kept.gather(c, g, l.input(c), x.width, graphs.View[float32](work[operands:]))

	forWeight.right.place(forWeight.left.place(work))
	c.parallel(forWeight.left.strips()+forWeight.right.strips(), func(strip int, s *scratch) {
		if ofG := forWeight.left.strips(); strip < ofG {
			forWeight.left.packColumns(strip, g, forBias, s)
		} else {
			forWeight.right.packColumns(strip-ofG, x, nil, s)
		}
	})
	c.parallel(forWeight.tasks(), forWeight.multiply)

	forX.result = x.floats() // which is no longer needed
	forX.right.place(forX.left.place(work))
	c.parallel(forX.right.strips()+parts(g.rows, c.Lanes), func(task int, s *scratch) {
		if ofWeight := forX.right.strips(); task < ofWeight {
			forX.right.packColumns(task, weight, nil, s)
		} else {
			forX.left.packRows(task-ofWeight, rowsOf(g), false, s)
		}
	})
	c.parallel(forX.tasks(), forX.multiply)
	kept.spread(c, forAllX, func(i, row int) {
		if l.gelu {
			c.GeluGradient(forAllX.row(row), c.in[0].row(row), x.row(i))
		} else {
			copy(forAllX.row(row), x.row(i))
		}
	})
}
