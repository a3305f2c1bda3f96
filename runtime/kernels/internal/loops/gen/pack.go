package main

import (
	"math"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

const (
	cacheLine = 64
	rowAhead  = 4096 // how many bytes ahead a loop along a row prefetches
)

func rotate(w *writer) {
	const half = loops.Rotation / 2 * floatBytes
	y, x := w.pointer("y"), w.pointer("x")
	w.repeat(w.length("y"), loops.Rotation, func() {
		for offset := 0; offset < 2*half; offset += cacheLine {
			w.PREFETCHT1(at(x, rowAhead+offset))
		}
		// The widest step is taken while loading, so that only half the elements need registers.
		for side, combine := range []instruction{w.VADDPS, w.VSUBPS} {
			v := make([]vector, half/w.size())
			for i := range v {
				v[i] = w.apply(combine, at(x, half+i*w.size()), w.load(at(x, i*w.size())))
			}
			w.hadamard(v)
			for i := range v {
				w.store(at(y, side*half+i*w.size()), v[i])
			}
		}
		w.advance(2*half, y, x)
	})
}

func (w *writer) hadamard(v []vector) {
	for step := len(v) / 2; step > 0; step /= 2 {
		for i := range v {
			if i&step == 0 {
				v[i], v[i+step] = w.add(v[i], v[i+step]), w.sub(v[i], v[i+step])
			}
		}
	}
	for step := w.Lanes / 2; step > 0; step /= 2 {
		signs := w.load(w.tabulate(func(lane int) uint32 { return math.Float32bits(float32(1 - 2*(lane/step%2))) }))
		for i := range v {
			v[i] = w.addProduct(w.swap(v[i], step), v[i], signs)
		}
	}
}

func measureRow(w *writer) {
	x, partner := w.pointer("x"), w.scalar("partner")
	peaks, peakSquares := [2]vector{w.zero(), w.zero()}, w.zero()
	w.repeat(w.length("x"), loops.Block, func() {
		for offset := 0; offset < loops.Block*floatBytes; offset += cacheLine {
			w.PREFETCHT1(at(x, rowAhead+offset))
		}
		var squares vector
		if w.Narrow {
			squares = w.zero()
		}
		for i := range loops.Block / w.Lanes {
			magnitude := w.abs(w.load(at(x, i*w.size())))
			if w.Narrow {
				w.addProduct(squares, magnitude, magnitude)
				w.addProduct(magnitude, partner, w.swap(magnitude, 1))
			}
			w.raise(peaks[i%2], magnitude)
		}
		if w.Narrow {
			squares = w.add(squares, w.swap(squares, 1))
			w.raise(peakSquares, w.add(squares, w.swap(squares, loops.Quad)))
		}
		w.advance(loops.Block*floatBytes, x)
	})
	w.result(0, w.reduce(w.VPMAXUD, w.raise(peaks[0], peaks[1])))
	w.result(1, w.reduce(w.VPMAXUD, peakSquares))
}

// round makes one vector of bytes from four of floats. Each 128 bits of it have four bytes of each in turn.
func (w *writer) round(from []memory, inverse, flip vector) vector {
	var whole [4]vector
	for i := range whole {
		whole[i] = w.apply(w.VCVTPS2DQ, w.mul(inverse, from[i]))
	}
	bytes := w.apply(w.VPACKSSWB, w.apply(w.VPACKSSDW, whole[3], whole[2]), w.apply(w.VPACKSSDW, whole[1], whole[0]))
	return w.apply(w.VXORPS, flip, bytes)
}

func roundRow(w *writer) {
	to, x, inverse, flip := w.pointer("to"), w.pointer("x"), w.scalar("inverse"), w.scalar("flip")
	parts := w.Lanes / 4
	inOrder := w.load(w.tabulate(func(lane int) uint32 { return uint32(lane%parts*4 + lane/parts) }))
	w.repeat(w.length("x"), 4*w.Lanes, func() {
		bytes := w.round([]memory{at(x, 0), at(x, w.size()), at(x, 2*w.size()), at(x, 3*w.size())}, inverse, flip)
		w.store(at(to, 0), w.apply(w.VPERMD, bytes, inOrder))
		w.advance(4*w.size(), x)
		w.advance(w.Lanes*w.size(), to)
	})
}

// quads emits body for each vector of four rows of x. It prefetches the rows that are some quads further down, or up.
func (w *writer) quads(width integer, further int, body func(rows []memory)) {
	x, stride, ahead := w.pointer("x"), w.stride("stride"), w.GP64()
	w.IMUL3Q(number(further*loops.Quad), stride, ahead)
	w.ADDQ(x, ahead)
	w.repeat(width, w.Lanes, func() {
		for _, row := range w.rows(ahead, stride, loops.Quad) {
			w.PREFETCHT1(row)
		}
		body(w.rows(x, stride, loops.Quad))
		w.advance(w.size(), x, ahead)
	})
}

func measureColumns(w *writer) {
	const sums, peaks, peakSquares, halves = 0, 1, 2, 3
	statistics, partner := w.pointer("statistics"), w.scalar("partner")
	statistic := func(which int) memory { return at(statistics, which*loops.Strip*floatBytes) }
	w.quads(w.count("width"), 2, func(rows []memory) {
		sum, peak := w.load(statistic(sums)), w.load(statistic(peaks))
		for half := range 2 {
			a, b := w.load(rows[2*half]), w.load(rows[2*half+1])
			sum = w.add(w.add(sum, a), b)
			a, b = w.abs(a), w.abs(b)
			if w.Narrow {
				squares := w.addProduct(w.addProduct(w.load(statistic(halves+half)), a, a), b, b)
				w.store(statistic(halves+half), squares)
				w.store(statistic(peakSquares), w.raise(squares, statistic(peakSquares)))
				w.raise(peak, w.addProduct(w.mul(b, partner), a, w.constant(1)))
				w.raise(peak, w.addProduct(b, a, partner))
			} else {
				w.raise(w.raise(peak, a), b)
			}
		}
		w.store(statistic(sums), sum)
		w.store(statistic(peaks), peak)
		w.advance(w.size(), statistics)
	})
}

func roundColumns(w *writer) {
	to, panelSize, inverses, flip := w.pointer("to"), w.count("panelSize"), w.pointer("inverses"), w.scalar("flip")
	byColumn := w.load(w.tabulate(func(lane int) uint32 { return 0x0c080400 + 0x01010101*uint32(lane%4) }))
	w.quads(w.length("inverses"), -2, func(rows []memory) {
		bytes := w.round(rows, w.load(at(inverses, 0)), flip)
		w.store(at(to, 0), w.apply(w.VPSHUFB, byColumn, bytes))
		w.ADDQ(panelSize, to)
		w.advance(w.size(), inverses)
	})
}

func offsets(w *writer) {
	to, panel, bias, total := w.pointer("offsets"), w.pointer("panel"), w.bits(0x80808080), w.zero()
	w.repeat(w.length("panel"), steps*w.size(), func() {
		halves := w.zero()
		for step := range steps {
			if w.Narrow {
				w.VPSUBW(w.apply(w.VPMADDUBSW, at(panel, step*w.size()), bias), halves, halves)
			} else {
				w.VPADDW(w.apply(w.VPMADDUBSW, at(panel, step*w.size()), w.bits(0x01010101)), halves, halves)
			}
		}
		if w.Narrow {
			w.store(at(to, 0), halves)
			w.advance(w.size(), to)
		} else {
			w.VPADDD(w.apply(w.VPMADDWD, w.bits(0xff80ff80), halves), total, total) // times −128
		}
		w.advance(steps*w.size(), panel)
	})
	if !w.Narrow {
		w.store(at(to, 0), total)
	}
}
