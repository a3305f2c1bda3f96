package main

import (
	"github.com/mmcloughlin/avo/operand"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

func copyRows(w *writer) {
	const nextHead = 256 // bytes, in most models
	to, toStride, from, fromStride := w.pointer("to"), w.stride("toStride"), w.pointer("from"), w.stride("fromStride")
	w.repeat(w.count("rows"), 1, func() {
		w.alongFrom([]integer{to, from}, w.count("width"), nextHead, func(l line) { l.put(0, l.get(1)) })
		w.ADDQ(toStride, to)
		w.ADDQ(fromStride, from)
	})
}

func transpose(w *writer) {
	from, fromStride := w.pointer("from"), w.stride("fromStride")
	quarters := make([][]vector, 4) // quarters[c][g] has, in its l-th 128 bits, column 4l+c of the g-th four rows
	for range w.Lanes / 4 {
		var r [4]vector
		for i := range r {
			r[i] = w.load(at(from, 0))
			w.ADDQ(fromStride, from)
		}
		for half, interleave := range []instruction{w.VUNPCKLPS, w.VUNPCKHPS} {
			upper, lower := w.apply(interleave, r[1], r[0]), w.apply(interleave, r[3], r[2])
			quarters[2*half] = append(quarters[2*half], w.apply(w.VUNPCKLPD, lower, upper))
			quarters[2*half+1] = append(quarters[2*half+1], w.apply(w.VUNPCKHPD, lower, upper))
		}
	}
	for c := range quarters {
		for parts := w.Lanes / 4; parts > 1; parts /= 2 {
			quarters[c] = w.unzip(quarters[c])
		}
	}
	to, toStride := w.pointer("to"), w.stride("toStride")
	for column := range w.Lanes {
		w.store(at(to, 0), quarters[column%4][column/4])
		w.ADDQ(toStride, to)
	}
}

// unzip puts the even 128-bit parts of the vectors before the odd ones.
func (w *writer) unzip(vectors []vector) []vector {
	shuffle := w.joinHalves
	even, odd := operand.U8(0x20), operand.U8(0x31)
	if w.wide() {
		shuffle, even, odd = w.VSHUFF32X4, 0x88, 0xdd
	}
	var evens, odds []vector
	for i := 0; i < len(vectors); i += 2 {
		evens = append(evens, w.apply(shuffle, even, vectors[i+1], vectors[i]))
		odds = append(odds, w.apply(shuffle, odd, vectors[i+1], vectors[i]))
	}
	return append(evens, odds...)
}

func floatTile(w *writer) {
	width := w.count("width")
	for vectors := 1; vectors*w.Lanes <= w.FloatTileWidth(); vectors++ {
		w.CMPQ(width, number(vectors*w.Lanes))
		w.unless(w.JNE, func() { w.floatTileOf(vectors) })
	}
}

func (w *writer) floatTileOf(vectors int) {
	sums := make([]vector, loops.FloatTileRows*vectors)
	for i := range sums {
		sums[i] = w.zero()
	}
	a, down, across := w.pointer("a"), w.stride("aDown"), w.stride("aAcross")
	b, bStride := w.pointer("b"), w.stride("bStride")
	w.repeat(w.count("depth"), 1, func() {
		right := make([]vector, vectors)
		for j := range right {
			right[j] = w.load(at(b, j*w.size()))
		}
		for i, row := range w.rows(a, down, loops.FloatTileRows) {
			left := w.broadcast(row)
			for j := range right {
				w.addProduct(sums[i*vectors+j], left, right[j])
			}
		}
		w.ADDQ(across, a)
		w.ADDQ(bStride, b)
	})
	c := w.rows(w.pointer("c"), w.stride("cStride"), loops.FloatTileRows)
	place := func(i int) memory { return c[i/vectors].Offset(i % vectors * w.size()) }
	w.CMPB(address(w.Param("adding")), operand.U8(0))
	w.unless(w.JE, func() {
		for i, sum := range sums {
			w.VADDPS(place(i), sum, sum)
		}
	})
	for i, sum := range sums {
		w.store(place(i), sum)
	}
}

// down emits body for each row of the named matrices [rows, Band].
func (w *writer) down(names []string, body func(row []memory)) {
	var pointers []integer
	var row []memory
	for i, name := range names {
		pointers = append(pointers, w.pointer(name))
		row = append(row, at(pointers[i], 0))
	}
	w.repeat(w.count("rows"), 1, func() {
		body(row)
		w.advance(loops.Band*floatBytes, pointers...)
	})
}

func softmax(w *writer) {
	p := []string{"p"}
	peak, total, scale := w.load(at(w.pointer("p"), 0)), w.zero(), w.scalar("scale")
	w.down(p, func(row []memory) { w.VMAXPS(row[0], peak, peak) })
	w.down(p, func(row []memory) {
		e := w.exp(w.mul(w.sub(w.load(row[0]), peak), scale))
		w.store(row[0], e)
		w.VADDPS(e, total, total)
	})
	inverse := w.div(w.constant(1), total)
	w.down(p, func(row []memory) { w.store(row[0], w.mul(inverse, row[0])) })
}

func softmaxGradient(w *writer) {
	const d, p = 0, 1
	both := []string{"d", "p"}
	mean, scale := w.zero(), w.scalar("scale")
	w.down(both, func(row []memory) { w.addProduct(mean, w.load(row[d]), row[p]) })
	w.down(both, func(row []memory) {
		w.store(row[d], w.mul(w.mul(w.sub(w.load(row[d]), mean), row[p]), scale))
	})
}
