package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
)

// Arithmetic on vectors of either width. Each function returns a new register, unless it says otherwise.

const readOnly = attr.RODATA | attr.NOPTR

type instruction = func(...operand.Op)

func (w *writer) vector() vector {
	if w.wide() {
		return w.ZMM()
	}
	return w.YMM()
}

// apply takes the operands in the order of Go's assembler, which puts the first last.
func (w *writer) apply(op instruction, operands ...operand.Op) vector {
	v := w.vector()
	op(append(operands, v)...)
	return v
}

func (w *writer) load(from memory) vector      { return w.apply(w.VMOVUPS, from) }
func (w *writer) store(to memory, v vector)    { w.VMOVUPS(v, to) }
func (w *writer) broadcast(from memory) vector { return w.apply(w.VBROADCASTSS, from) }
func (w *writer) bits(word uint32) vector      { return w.broadcast(w.table(word)) }
func (w *writer) constant(x float32) vector    { return w.bits(math.Float32bits(x)) }

func (w *writer) zero() vector {
	v := w.vector()
	w.VXORPS(v, v, v)
	return v
}

func (w *writer) add(a vector, b operand.Op) vector { return w.apply(w.VADDPS, b, a) }
func (w *writer) sub(a vector, b operand.Op) vector { return w.apply(w.VSUBPS, b, a) }
func (w *writer) mul(a vector, b operand.Op) vector { return w.apply(w.VMULPS, b, a) }
func (w *writer) div(a vector, b operand.Op) vector { return w.apply(w.VDIVPS, b, a) }
func (w *writer) abs(x vector) vector               { return w.apply(w.VANDPS, w.bits(math.MaxInt32), x) }

// addProduct adds a · b to sum, in place.
func (w *writer) addProduct(sum, a vector, b operand.Op) vector {
	w.VFMADD231PS(b, a, sum)
	return sum
}

// raise lifts peak to a magnitude, in place. It compares their bits, so that a NaN wins.
func (w *writer) raise(peak vector, magnitude operand.Op) vector {
	w.VPMAXUD(magnitude, peak, peak)
	return peak
}

// swap exchanges the lanes that are a distance apart, which is a power of two.
func (w *writer) swap(v vector, distance int) vector {
	const neighbours, pairs = operand.U8(0xb1), operand.U8(0x4e)
	switch {
	case distance == 1:
		return w.apply(w.VPERMILPS, neighbours, v)
	case distance == 2:
		return w.apply(w.VPERMILPS, pairs, v)
	case distance == 8:
		return w.apply(w.VSHUFF32X4, pairs, v, v)
	case w.wide():
		return w.apply(w.VSHUFF32X4, neighbours, v, v)
	}
	return w.apply(w.joinHalves, operand.U8(1), v, v)
}

func (w *writer) joinHalves(ops ...operand.Op) { w.VPERM2F128(ops[0], ops[1], ops[2], ops[3]) }

// reduce combines all lanes, and leaves the result in each.
func (w *writer) reduce(op instruction, v vector) vector {
	for distance := w.Lanes / 2; distance > 0; distance /= 2 {
		v = w.apply(op, w.swap(v, distance), v)
	}
	return v
}

// polynomial takes the coefficients from the constant one up.
func (w *writer) polynomial(x vector, coefficients ...float32) vector {
	last := len(coefficients) - 1
	value := w.constant(coefficients[last])
	for _, coefficient := range slices.Backward(coefficients[:last]) {
		value = w.addProduct(w.constant(coefficient), value, x)
	}
	return value
}

// exp is for x up to zero. It has a relative error of 2e-7, and keeps a NaN.
func (w *writer) exp(x vector) vector {
	// Adding this leaves a whole number in the lowest bits, with the bias of an exponent.
	const rounder = 3<<22 + 127
	x = w.apply(w.VMAXPS, x, w.constant(-87))
	biased := w.addProduct(w.constant(rounder), x, w.constant(math.Log2E))
	n := w.sub(biased, w.constant(rounder))
	// ln 2 is in two parts, the first of which multiplies exactly.
	rest := w.addProduct(w.addProduct(x, n, w.constant(-0.693359375)), n, w.constant(2.12194440e-4))
	series := w.polynomial(rest, 1, 1, 1./2, 1./6, 1./24, 1./120, 1./720)
	return w.mul(series, w.apply(w.VPSLLD, operand.U8(23), biased))
}

// normal returns Φ(x) within 1e-7 (Abramowitz and Stegun, 26.2.17), and φ(x).
func (w *writer) normal(x vector) (cumulative, density vector) {
	density = w.mul(w.exp(w.mul(w.mul(x, x), w.constant(-0.5))), w.constant(1/(math.Sqrt2*math.SqrtPi)))
	t := w.div(w.constant(1), w.polynomial(w.abs(x), 1, 0.2316419))
	tail := w.mul(w.mul(density, t), w.polynomial(t, 0.319381530, -0.356563782, 1.781477937, -1.821255978, 1.330274429))
	return w.bySign(x, tail, w.sub(w.constant(1), tail)), density
}

func (w *writer) bySign(x, negative, positive vector) vector {
	if w.wide() {
		signs := w.K()
		w.VPMOVD2M(x, signs)
		return w.apply(w.VBLENDMPS, negative, positive, signs)
	}
	v := w.vector()
	w.VBLENDVPS(x, negative, positive, v)
	return v
}
