package kernels

import (
	"math"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// side tells the operands of result[i][j] = Σ_k left[i][k] · right[j][k] apart.
type side struct {
	flip uint32 // stores each byte plus 128
	// partner and longest keep a narrow set's sums within 16 bits. The left's bytes reach 255, so a pair
	// of the right's may together reach 128. And the sum over a half of a block is at most the product
	// of the two halves' lengths, each of which rounding may add 2 to: 212 · 154 < 2¹⁵.
	partner, longest float32
}

var left, right = side{flip: 0x80808080, longest: 210}, side{partner: 1, longest: 152}

// scale returns the step of a row's rounding, from its measures. A NaN reaches the result through it.
func (s side) scale(peak, squares float32) float32 {
	const smallest = 1e-15 // a number whose square underflows then rounds to zero
	return max(max(peak, smallest)/127, float32(math.Sqrt(float64(squares)))/s.longest)
}

// packed is a matrix [rows, depth] in int8, with a scale for each row. Its rows are padded with zeros
// to whole groups. [loops.Layout] has the order of its bytes.
type packed struct {
	*loops.Set
	side
	rows, depth int // depth includes its padding

	bytes   []byte
	scales  []float32
	offsets []int32 // of a right operand
}

func byRows(set *loops.Set, s side, rows, width int) *packed {
	return &packed{Set: set, side: s, rows: rows, depth: roundUp(width, loops.Rotation)}
}

func (p *packed) panels() int    { return roundUp(p.rows, p.Group()) / p.Lanes }
func (p *packed) strips() int    { return parts(p.rows, loops.Strip) }
func (p *packed) panelSize() int { return p.Lanes * p.depth }

func (p *packed) sizes() (bytes, scales, offsets int) {
	if p.side == right {
		offsets = 4 * p.panels() * p.OffsetCount(p.depth)
	}
	return p.panels() * p.panelSize(), 4 * p.panels() * p.Lanes, offsets
}

func (p *packed) size() int {
	bytes, scales, offsets := p.sizes()
	return roundUp(bytes+scales+offsets, 64)
}

// place lays the operand out in memory, and returns what follows it.
func (p *packed) place(memory []byte) []byte {
	bytes, scales, offsets := p.sizes()
	p.bytes = memory[:bytes]
	p.scales = graphs.View[float32](memory[bytes:][:scales])
	p.offsets = graphs.View[int32](memory[bytes+scales:][:offsets])
	return memory[p.size():]
}

func (p *packed) panel(index int) []byte { return p.bytes[index*p.panelSize():][:p.panelSize()] }

func (p *packed) findOffsets(panel int) {
	if p.side == right {
		count := p.OffsetCount(p.depth)
		p.Offsets(p.offsets[panel*count:][:count], p.panel(panel))
	}
}

// rowSource gives a row of a matrix. It may make it in the buffer, which is at least as long.
type rowSource func(row int, buffer []float32) []float32

func rowsOf(t tensor) rowSource { return func(row int, _ []float32) []float32 { return t.row(row) } }

// packRows fills one panel.
//
// Rotating both operands leaves their product the same but for a factor. A transformer's few very large
// features would otherwise set the scale of their whole row; this spreads each over 128 elements.
func (p *packed) packRows(panel int, source rowSource, rotate bool, s *scratch) {
	bytes, padded, rotated := p.panel(panel), s.floats(p.depth), s.floats(p.depth)
	vector := loops.Quad * p.Lanes
	for i := range p.Lanes {
		var row []float32
		index := panel*p.Lanes + i
		if index < p.rows {
			row = source(index, padded)
		}
		if len(row) < p.depth {
			clear(padded[copy(padded, row):])
			row = padded
		}
		if rotate {
			p.Rotate(rotated, row)
			row = rotated
		}
		scale := p.scale(p.MeasureRow(row, p.partner))
		p.RoundRow(bytes[i*vector:], row, 1/scale, p.flip)
		if rotate && p.side == right {
			scale /= loops.Rotation
		}
		p.scales[index] = scale
	}
	for quads := graphs.View[float32](bytes); len(quads) > 0; quads = quads[p.Lanes*p.Lanes:] {
		p.Transpose(quads, p.Lanes, quads, p.Lanes)
	}
	p.findOffsets(panel)
}

// packColumns fills one strip of rows from the columns of source, and gives their sums unless that is nil.
func (p *packed) packColumns(strip int, source tensor, sums []float32, s *scratch) {
	first := strip * loops.Strip
	width := min(loops.Strip, source.width-first)
	paddedWidth, staged := roundUp(width, p.Group()), s.floats(loops.Quad*loops.Strip)
	quad := func(k int) (rows []float32, stride int) {
		if width == paddedWidth && k+loops.Quad <= source.rows {
			return source.floats()[k*source.width+first:], source.width
		}
		clear(staged)
		for i := range min(loops.Quad, source.rows-k) {
			copy(staged[i*loops.Strip:], source.row(k + i)[first:][:width])
		}
		return staged, loops.Strip
	}

	statistics := s.floats(5 * loops.Strip)
	peaks, squares, halves := statistics[loops.Strip:], statistics[2*loops.Strip:], statistics[3*loops.Strip:]
	clear(statistics)
	for k := 0; k < source.rows; k += loops.Quad {
		if k%loops.Block == 0 {
			clear(halves)
		}
		rows, stride := quad(k)
		p.MeasureColumns(statistics, rows, stride, paddedWidth, p.partner)
	}
	if sums != nil {
		copy(sums[first:], statistics[:width])
	}
	inverses := s.floats(paddedWidth)
	for j := range inverses {
		p.scales[first+j] = p.scale(peaks[j], squares[j])
		inverses[j] = 1 / p.scales[first+j]
	}

	// The last rows were read last, so they are the likeliest to be in the cache.
	for k := p.depth - loops.Quad; k >= 0; k -= loops.Quad {
		rows, stride := quad(k)
		p.RoundColumns(p.bytes[first*p.depth+k*p.Lanes:], p.panelSize(), rows, stride, inverses, p.flip)
	}
	for panel := first / p.Lanes; panel < (first+paddedWidth)/p.Lanes; panel++ {
		p.findOffsets(panel)
	}
}
