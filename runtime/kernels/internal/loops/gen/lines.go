package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// line is the place of a loop along slices of one length.
type line struct {
	*writer
	slices []memory
	mask   vector // in the last, partial vector: ones in the lanes that exist
}

// along emits body for each whole vector of the named slices, and then for the rest.
func (w *writer) along(names []string, body func(line)) {
	var starts []integer
	for _, name := range names {
		starts = append(starts, w.pointer(name))
	}
	w.alongFrom(starts, w.length(names[0]), rowAhead, body)
}

// alongFrom uses up left, the length. It prefetches that many bytes ahead.
func (w *writer) alongFrom(starts []integer, left integer, ahead int, body func(line)) {
	l, offset := line{writer: w}, w.GP64()
	for _, start := range starts {
		l.slices = append(l.slices, at(start, 0).Idx(offset, 1))
	}
	w.XORQ(offset, offset)
	w.repeat(left, w.Lanes, func() {
		for _, slice := range l.slices {
			w.PREFETCHT1(slice.Offset(ahead))
		}
		body(l)
		w.advance(w.size(), offset)
	})
	w.NEGQ(left)
	w.unless(w.JE, func() {
		masks := w.GP64()
		w.LEAQ(w.table(append(slices.Repeat([]uint32{math.MaxUint32}, w.Lanes), make([]uint32, w.Lanes)...)...), masks)
		l.mask = w.load(at(masks, w.size()).Idx(left, floatBytes))
		body(l)
	})
}

func (l line) opmask() operand.Op {
	k := l.K()
	l.VPMOVD2M(l.mask, k)
	return k
}

// get loads from the slice with this number. Lanes past its end are zero.
func (l line) get(slice int) vector {
	if l.mask == nil {
		return l.load(l.slices[slice])
	}
	v := l.vector()
	if l.wide() {
		l.VMOVUPS_Z(l.slices[slice], l.opmask(), v)
	} else {
		l.VMASKMOVPS(l.slices[slice], l.mask, v)
	}
	return v
}

func (l line) put(slice int, v vector) {
	switch {
	case l.mask == nil:
		l.store(l.slices[slice], v)
	case l.wide():
		l.VMOVUPS(v, l.opmask(), l.slices[slice])
	default:
		l.VMASKMOVPS(v, l.mask, l.slices[slice])
	}
}

// tally adds to sum the lanes of v that exist.
func (l line) tally(sum, v vector) {
	if l.mask != nil {
		v = l.apply(l.VANDPS, l.mask, v)
	}
	l.VADDPS(v, sum, sum)
}

func add(w *writer) {
	const y, a, b = 0, 1, 2
	w.along([]string{"y", "a", "b"}, func(l line) { l.put(y, w.add(l.get(a), l.get(b))) })
}

func multiply(w *writer) {
	const y, a, b = 0, 1, 2
	w.along([]string{"y", "a", "b"}, func(l line) { l.put(y, w.mul(l.get(a), l.get(b))) })
}

// gelu is max(x, 0) − |x| · Φ(−|x|). Unlike the gradient it needs no density, so it
// takes Φ(−a) = ½ · P(a)⁻¹⁶, which is within 1.5e-7 (Abramowitz and Stegun, 26.2.19).
func gelu(w *writer) {
	const y, x = 0, 1
	zero := w.zero()
	w.along([]string{"y", "x"}, func(l line) {
		v := l.get(x)
		magnitude := w.abs(v)
		power := w.polynomial(magnitude, 1, 0.0498673470, 0.0211410061, 0.0032776263, 0.0000380036, 0.0000488906, 0.0000053830)
		for range 4 {
			power = w.mul(power, power)
		}
		l.put(y, w.addProduct(w.apply(w.VMAXPS, v, zero), w.div(magnitude, power), w.constant(-0.5)))
	})
}

func geluGradient(w *writer) {
	const forX, x, g = 0, 1, 2
	w.along([]string{"forX", "x", "grad"}, func(l line) {
		v := l.get(x)
		cumulative, density := w.normal(v)
		l.put(forX, w.mul(l.get(g), w.addProduct(cumulative, v, density)))
	})
}

func sum(w *writer) {
	total := w.zero()
	w.along([]string{"x"}, func(l line) { l.tally(total, l.get(0)) })
	w.result(0, w.reduce(w.VADDPS, total))
}

func squares(w *writer) {
	total, mean := w.zero(), w.scalar("mean")
	w.along([]string{"x"}, func(l line) {
		centred := w.sub(l.get(0), mean)
		l.tally(total, w.mul(centred, centred))
	})
	w.result(0, w.reduce(w.VADDPS, total))
}

// standardizer returns x ↦ (x − mean) · inverse.
func (w *writer) standardizer() func(x vector) vector {
	mean, inverse := w.scalar("mean"), w.scalar("inverse")
	return func(x vector) vector { return w.mul(w.sub(x, mean), inverse) }
}

func normalize(w *writer) {
	const y, x, gain, bias = 0, 1, 2, 3
	standard := w.standardizer()
	w.along([]string{"y", "x", "gain", "bias"}, func(l line) {
		l.put(y, w.addProduct(l.get(bias), standard(l.get(x)), l.get(gain)))
	})
}

func normShares(w *writer) {
	const forGain, forBias, x, g, gain = 0, 1, 2, 3, 4
	standard, level, slope := w.standardizer(), w.zero(), w.zero()
	w.along([]string{"forGain", "forBias", "x", "grad", "gain"}, func(l line) {
		z, gradient := standard(l.get(x)), l.get(g)
		h := w.mul(gradient, l.get(gain))
		l.put(forGain, w.addProduct(l.get(forGain), gradient, z))
		l.put(forBias, w.add(l.get(forBias), gradient))
		l.tally(level, h)
		l.tally(slope, w.mul(h, z))
	})
	w.result(0, w.reduce(w.VADDPS, level))
	w.result(1, w.reduce(w.VADDPS, slope))
}

func normGradient(w *writer) {
	const forX, x, g, gain = 0, 1, 2, 3
	standard, inverse, level, slope := w.standardizer(), w.scalar("inverse"), w.scalar("level"), w.scalar("slope")
	w.along([]string{"forX", "x", "grad", "gain"}, func(l line) {
		h := w.mul(l.get(g), l.get(gain))
		l.put(forX, w.mul(w.sub(w.sub(h, level), w.mul(standard(l.get(x)), slope)), inverse))
	})
}
