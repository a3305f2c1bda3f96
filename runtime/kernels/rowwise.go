package kernels

// Operators that make one pass over their rows.

const (
	stretch   = 1 << 14 // elements of a task
	maskRows  = 16
	tableRows = 256
)

func gelu(c *call) {
	x, y := c.in[0].floats(), c.output(c.in[0].dims...).floats()
	c.stretches(len(x), stretch, func(first, end int) { c.Gelu(y[first:end], x[first:end]) })
}

func geluGradient(c *call) {
	x, g, forX := c.in[0].floats(), c.in[1].floats(), c.output(c.in[0].dims...).floats()
	c.stretches(len(x), stretch, func(first, end int) { c.GeluGradient(forX[first:end], x[first:end], g[first:end]) })
}

func mask(c *call) {
	x, table, rows, y := c.in[0], c.in[1], c.in[2].integers(), c.output(c.in[0].dims...)
	c.stretches(x.rows, maskRows, func(first, end int) {
		for i := first; i < end; i++ {
			c.Multiply(y.row(i), x.row(i), table.row(int(rows[i])))
		}
	})
}

// sumRows gives each task a stretch of the table, so that no two threads add to one row.
func sumRows(c *call) {
	index, g, table := c.in[1].integers(), c.in[2], c.output(c.in[0].dims...)
	c.stretches(table.rows, tableRows, func(first, end int) {
		clear(table.floats()[first*table.width : end*table.width])
		for i, row := range index {
			if row := int(row); first <= row && row < end {
				c.Add(table.row(row), table.row(row), g.row(i))
			}
		}
	})
}
