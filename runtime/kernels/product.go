package kernels

import (
	"math"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// product is an int8 product. A task multiplies a block of left's rows by one group of right's.
type product struct {
	left, right *packed
	bias        []float32 // one for each row of right, or nil
	result      []float32
	norms       []float32 // unless nil, gets the norm of each task's part of the result
}

// blockRows keeps a block in the second-level cache while the groups pass it. CPUs with wider vectors have larger ones.
func (p *product) blockRows() int {
	blocks := parts(p.left.rows*p.left.depth, p.left.Lanes*38<<10)
	return roundUp(parts(p.left.rows, max(blocks, 1)), p.left.Lanes)
}

func (p *product) groups() int { return parts(p.right.rows, p.right.Group()) }

func (p *product) tasks() int {
	if p.left.rows == 0 {
		return 0
	}
	return parts(p.left.rows, p.blockRows()) * p.groups()
}

func (p *product) multiply(task int, s *scratch) {
	set, depth, stride := p.left.Set, p.left.depth, p.right.rows
	first, column := task/p.groups()*p.blockRows(), task%p.groups()*set.Group()
	end, width := min(first+p.blockRows(), p.left.rows), min(set.Group(), stride-column)
	bias := s.floats(set.Group())
	clear(bias)
	if p.bias != nil {
		copy(bias, p.bias[column:])
	}
	// The thread's next task is most often the next group. Each tile fetches a share of it.
	pace := min(64, parts(set.Group()*loops.Block, parts(end-first, set.TileRows())))
	offsets := p.right.offsets[column/set.Lanes*set.OffsetCount(depth):]
	tiles := func(result []float32, stride, row, rows int) float32 {
		return set.Int8Tiles(result, stride, p.left.bytes[row*depth:], p.right.bytes[column*depth:], offsets,
			p.left.scales[row:][:roundUp(rows, set.TileRows())], p.right.scales[column:], bias, depth, pace)
	}

	whole := 0 // the rows whose tiles lie within the result
	if width == set.Group() {
		whole = (end - first) / set.Lanes * set.Lanes
	}
	squares := tiles(p.result[first*stride+column:], stride, first, whole)
	edge := s.floats(set.Lanes * set.Group())
	for row := first + whole; row < end; row += set.Lanes {
		rows := min(set.Lanes, end-row)
		squares += tiles(edge, set.Group(), row, rows) // padding is zeros, where there is no bias
		for i := range rows {
			copy(p.result[(row+i)*stride+column:][:width], edge[i*set.Group():])
		}
	}
	if p.norms != nil {
		p.norms[task] = float32(math.Sqrt(float64(squares)))
	}
}
