package kernels

import (
	"math"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// Multi-head attention in float32, window by window, so that no padding is computed.
// A task is one head of one row of the grid. The gradient computes the probabilities again.
//
// Scores are [keys, queries], for a band of queries at a time. A softmax then runs down
// columns, and so needs neither sums across a vector nor masks at a row's end.

// The inputs. A gradient's g comes last.
const queryInput, keyInput, valueInput, windowsInput, placesInput, masksInput, maskRowsInput = 0, 1, 2, 3, 4, 5, 6

// head is one head of one window.
type head struct {
	workbench
	length, width int
	offset        int // of its first element in a [pieces, hidden] tensor

	masks    matrix  // at the window's first column
	maskRows []int64 // by query; nil without dropout
}

func attention(c *call) {
	context := c.output(c.in[queryInput].dims...)
	eachHead(c, func(h head) {
		queries, keys, values := h.read(c.in[queryInput]), h.read(c.in[keyInput]), h.read(c.in[valueInput])
		result := h.newMatrix(h.length, h.width)
		h.eachBand(func(first, count int) {
			p := h.probabilities(keys, queries.from(first), count)
			if h.maskRows != nil {
				h.drop(p, h.mask(first, count))
			}
			h.multiply(result.from(first), p.flipped(), values, count, h.width, h.length, false)
		})
		h.write(context, result)
	})
}

func attentionGradient(c *call) {
	dims := c.in[queryInput].dims
	outputs := []tensor{c.output(dims...), c.output(dims...), c.output(dims...)}
	eachHead(c, func(h head) {
		queries, keys, values := h.read(c.in[queryInput]), h.read(c.in[keyInput]), h.read(c.in[valueInput])
		g := h.read(c.in[len(c.in)-1])
		forQueries, forKeys, forValues := h.newMatrix(h.length, h.width), h.newMatrix(h.length, h.width), h.newMatrix(h.length, h.width)
		h.eachBand(func(first, count int) {
			p, d := h.probabilities(keys, queries.from(first), count), h.scores(values, g.from(first), count)
			var mask matrix
			if h.maskRows != nil {
				mask = h.mask(first, count)
				h.drop(d, mask)
			}
			for column := 0; column < count; column += h.Lanes {
				h.SoftmaxGradient(d.data[column:], p.data[column:], h.length, h.scale())
			}
			if h.maskRows != nil {
				h.drop(p, mask)
			}
			h.multiply(forQueries.from(first), d.flipped(), keys, count, h.width, h.length, false)
			h.multiply(forKeys, d, queries.from(first), h.length, h.width, count, first > 0)
			h.multiply(forValues, p, g.from(first), h.length, h.width, count, first > 0)
		})
		for i, gradient := range []matrix{forQueries, forKeys, forValues} {
			h.write(outputs[i], gradient)
		}
	})
}

// eachHead visits the runs of one window's number in each row of the grid. Zero is padding.
func eachHead(c *call, visit func(head)) {
	grid := c.in[placesInput]
	heads, length := grid.dims[1], grid.width
	width := c.in[queryInput].width / heads
	c.parallel(grid.rows, func(task int, s *scratch) {
		windows := c.in[windowsInput].integers()[task/heads*length:][:length]
		for start, end := 0, 0; start < length && windows[start] != 0; start = end {
			for end < length && windows[end] == windows[start] {
				end++
			}
			place := task*length + start
			h := head{workbench: workbench{c.Set, s}, length: end - start, width: width, offset: int(grid.integers()[place]) * width}
			if len(c.in) > maskRowsInput {
				h.masks = matrix{c.in[masksInput].floats()[start:], c.in[masksInput].width, 1}
				h.maskRows = c.in[maskRowsInput].integers()[place:]
			}
			s.used = 0
			visit(h)
		}
	})
}

func (h *head) eachBand(visit func(first, count int)) {
	for first := 0; first < h.length; first += loops.Band {
		used := h.used
		visit(first, min(loops.Band, h.length-first))
		h.used = used
	}
}

// read copies the head's part of a tensor.
func (h *head) read(t tensor) matrix {
	part := h.newMatrix(h.length, h.width)
	h.CopyRows(part.data, part.down, t.floats()[h.offset:], t.width, h.length, h.width)
	return part
}

func (h *head) write(t tensor, part matrix) {
	h.CopyRows(t.floats()[h.offset:], t.width, part.data, part.down, h.length, h.width)
}

func (h *head) scale() float32 { return float32(1 / math.Sqrt(float64(h.width))) }

// scores returns all · bandᵀ, as [length, Band].
func (h *head) scores(all, band matrix, count int) matrix {
	result := h.newMatrix(h.length, loops.Band)
	h.multiply(result, all, h.transposed(band, count, h.width), h.length, count, h.width, false)
	return result
}

func (h *head) probabilities(keys, queries matrix, count int) matrix {
	p := h.scores(keys, queries, count)
	for column := 0; column < count; column += h.Lanes {
		h.Softmax(p.data[column:], h.length, h.scale())
	}
	return p
}

// mask returns dropout's factors for a band, laid out as its scores.
func (h *head) mask(first, count int) matrix {
	byQuery := h.newMatrix(count, h.length)
	for i, row := range h.maskRows[first:][:count] {
		copy(byQuery.from(i).data[:h.length], h.masks.from(int(row)).data)
	}
	return h.transposed(byQuery, count, h.length)
}

func (h *head) drop(x, mask matrix) {
	h.Multiply(x.data[:h.length*loops.Band], x.data, mask.data)
}
